package org.splicesig.internal.keyfile;

import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** The inside of a PEM or RFC 4716 block: {@code Name: value} headers, then base64. */
record PemBlock(Map<String, String> headers, String base64) {
  /** A line end, or its escape as in JSON and environment files. */
  private static final Pattern LINE_END = Pattern.compile("\\R|\\\\[rn]");

  static PemBlock parse(String inside) {
    Map<String, String> headers = new HashMap<>();
    StringBuilder base64 = new StringBuilder();
    boolean continued = false;
    for (String raw : LINE_END.split(inside, -1)) {
      String line = raw.strip();
      int colon = line.indexOf(':');
      if (continued || colon >= 0) {
        if (!continued) {
          headers.put(line.substring(0, colon), line.substring(colon + 1).strip());
        }
        continued = line.endsWith("\\");
      } else {
        // Some JSON writers escape the slash.
        base64.append(line.replace("\\/", "/"));
      }
    }
    return new PemBlock(headers, base64.toString());
  }

  byte[] body() {
    return Text.base64(base64);
  }
}
