// What every page loads. Each module listens on the document, so markup that arrives later works too.
import "./calls.js";
import "./dialogs.js";
import "./live.js";
