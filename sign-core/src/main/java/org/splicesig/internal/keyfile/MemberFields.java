package org.splicesig.internal.keyfile;

import java.util.Base64;
import java.util.regex.Pattern;

/** Parses the fields of a member's line in a witness roster or a threshold roster. */
public final class MemberFields {
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][\\w.@-]{0,31}");

  private MemberFields() {}

  /** Returns a name that is safe to print, or throws {@link IllegalArgumentException}. */
  public static String name(String name) {
    if (!NAME.matcher(name).matches()) {
      throw new IllegalArgumentException(
          "a member's name has 1 to 32 ASCII letters, digits and . _ @ -,"
              + " and starts with a letter or digit");
    }
    return name;
  }

  /** Decodes base64. Bad input gives an empty array, which is never a valid key or proof. */
  public static byte[] bytes(String base64) {
    try {
      return Base64.getDecoder().decode(base64);
    } catch (IllegalArgumentException e) {
      return new byte[0];
    }
  }
}
