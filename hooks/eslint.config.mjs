import ts from "typescript-eslint";

export default ts.config(
  { ignores: ["**/dist", "examples/**/*.mjs"] },
  { files: ["**/*.mjs"], extends: [ts.configs.recommended] },
  {
    files: ["**/*.ts", "**/*.mts"],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
  },
);
