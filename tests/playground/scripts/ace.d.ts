// The editor, which the page loads as a plain script.
declare const ace: any;
