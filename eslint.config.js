import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/build/", "web/vendor/", "tests/fixtures/", "tests/fuzz/seeds/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  {
    files: ["web/**"],
    languageOptions: { globals: globals.browser },
    rules: {
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Text reaches the page through textContent only.",
        })),
      ],
    },
  },
  { ignores: ["web/**"], languageOptions: { globals: globals.node } },
  { files: ["tests/browser/**"], languageOptions: { globals: globals.browser } },
];
