import { describeViewer } from "./viewer-suite.ts";

describeViewer("chromium");
