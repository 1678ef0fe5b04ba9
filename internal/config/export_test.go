package config

// Places lets the specs compare the loader's keys with the published ones.
var Places = places
