package org.splicesig.internal.keyfile;

import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** The inside of a PEM or RFC 4716 block: {@code Name: value} headers, then base64. */
record PemBlock(Map<String, String> headers, String base64) {
  private static final Pattern LINE_END = Pattern.compile("\\R");

  /** A line end as JSON and environment files have it. */
  private static final Pattern ESCAPED_END = Pattern.compile("\\\\[rn]");

  static PemBlock parse(String inside) {
    Map<String, String> headers = new HashMap<>();
    StringBuilder base64 = new StringBuilder();
    boolean continued = false;
    // Split at escapes only if there are no real line ends: a header may hold corp\nick.
    Pattern lineEnd = LINE_END.matcher(inside).find() ? LINE_END : ESCAPED_END;
    for (String raw : lineEnd.split(inside, -1)) {
      String line = raw.strip();
      int colon = line.indexOf(':');
      if (continued || colon >= 0) {
        if (!continued) {
          headers.put(line.substring(0, colon), line.substring(colon + 1).strip());
        }
        continued = line.endsWith("\\");
      } else {
        // Some JSON writers escape the slash.
        base64.append(ESCAPED_END.matcher(line).replaceAll("").replace("\\/", "/"));
      }
    }
    return new PemBlock(headers, base64.toString());
  }

  byte[] body() {
    return KeyText.base64(base64);
  }
}
