import ts from "typescript-eslint";

export default ts.config(
  { ignores: ["dist"] },
  { files: ["**/*.mjs"], extends: [ts.configs.recommended] },
  {
    files: ["**/*.ts"],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
  },
);
