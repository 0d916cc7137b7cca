package org.splicesig.internal.digest;

/** A change that editors or file transfers make to text, and that invalidates its signature. */
public enum TextChange {
  TO_CRLF("only the line ends changed, from LF to CRLF"),
  TO_LF("only the line ends changed, from CRLF to LF"),
  NEWLINE_ADDED("only the line ends changed: a final newline was added"),
  NEWLINE_REMOVED("only the line ends changed: the final newline was removed"),
  MARK_ADDED("only a byte-order mark (BOM) was added"),
  MARK_AND_LINE_ENDS("only the line ends changed, and a byte-order mark (BOM) was added");

  public final String explanation;

  TextChange(String explanation) {
    this.explanation = explanation;
  }
}
