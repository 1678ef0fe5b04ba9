version: "2"
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, ginkgolinter, misspell, unconvert]
  exclusions:
    presets: [std-error-handling]
  settings:
    # Imports go one way: internal, corpus, scorers, harness, reporters, and last cmd and matchers.
    depguard:
      rules:
        internal:
          files: ["${base-path}/internal/**", "!$test"]
          deny:
            - {pkg: github.com/goldtape/goldtape/corpus, desc: plumbing knows no trace}
            - &scorers {pkg: github.com/goldtape/goldtape/scorers, desc: scorers come later}
            - &harness {pkg: github.com/goldtape/goldtape/harness, desc: harness comes later}
            - &reporters {pkg: github.com/goldtape/goldtape/reporters, desc: reporters come later}
        corpus:
          files: ["${base-path}/corpus/**", "!$test"]
          deny:
            - *scorers
            - *harness
            - *reporters
            - &config {pkg: github.com/goldtape/goldtape/internal/config, desc: harness reads the config}
            - &provider {pkg: github.com/goldtape/goldtape/internal/provider, desc: harness calls the models}
        scorers:
          files: ["${base-path}/scorers/**", "!$test"]
          deny: [*harness, *reporters, *config, *provider]
        harness:
          files: ["${base-path}/harness/**", "!$test"]
          deny: [*reporters]
        statistics:
          files: ["${base-path}/harness/internal/gate/**", "${base-path}/harness/internal/culprit/**", "!$test"]
          deny:
            - {pkg: github.com/goldtape/goldtape, desc: the statistics see only functions that draw an answer}
            - {pkg: net, desc: the statistics see only functions that draw an answer}
        reporters:
          files: ["${base-path}/reporters/**", "!$test"]
          deny:
            - *scorers
            - *config
            - *provider
            - {pkg: github.com/goldtape/goldtape/harness$, desc: a report needs only harness/result}
        hooks:
          files: ["${base-path}/hooks/go/*.go", "!$test"]
          allow: [$gostd] # it is linked into users' programs
        product:
          files: ["!${base-path}/matchers/**", "!$test"]
          deny:
            - {pkg: github.com/goldtape/goldtape/test, desc: the binary holds no test code}
            - {pkg: github.com/onsi, desc: the binary holds no test code}
            - {pkg: github.com/goldtape/goldtape/matchers, desc: it brings Gomega}
            - {pkg: github.com/goldtape/goldtape/internal/standin, desc: a stand-in is for tests}
            - {pkg: github.com/goldtape/goldtape/internal/githubstandin, desc: a stand-in is for tests}
formatters:
  enable: [gofmt]
