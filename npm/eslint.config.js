const { configs } = require("@eslint/js");

const globals = { console: "readonly", process: "readonly" };
module.exports = [configs.recommended, { languageOptions: { sourceType: "commonjs", globals } }];
