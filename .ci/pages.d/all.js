// Every check of the pages, in one process, so that they share their runs and their browsers. `.ci/pages` runs this.
import "./corrections.test.js";
import "./recordings.test.js";
import "./navigation.test.js";
import "./map.test.js";
import "./report.test.js";
