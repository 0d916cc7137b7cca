package org.splicesig.grpc.sealers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Provider;
import java.security.Security;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.splicesig.internal.io.Failures;

/**
 * A PKCS#11 slot, named by its id or its index. SunPKCS11 neither accepts nor reveals a token's
 * label, and searching all slots for a key would use up a PIN attempt on every other token.
 */
record Pkcs11Slot(Path library, boolean byIndex, int number) {
  private static final Pattern NAME =
      Pattern.compile("(slot:|index:)?(?:0[xX](\\p{XDigit}{1,15})|(\\d{1,18}))");

  /** Reads {@code slot:ID}, a bare id, or {@code index:N}. */
  static Pkcs11Slot parse(Path library, String token) throws IOException {
    if (!Files.isRegularFile(library)) {
      throw new IOException("there is no PKCS#11 library at " + library);
    }
    String list = "List the slots with: pkcs11-tool --module " + library + " --list-token-slots";
    Matcher name = NAME.matcher(token);
    if (!name.matches()) {
      throw new IOException(
          "Java cannot find a PKCS#11 token by a label such as '"
              + token
              + "'; write slot:ID or index:N\n"
              + list);
    }
    long number =
        name.group(2) != null ? Long.parseLong(name.group(2), 16) : Long.parseLong(name.group(3));
    if (number > Integer.MAX_VALUE) {
      throw new IOException(
          "Java cannot address " + token + ", which is above 0x7fffffff; write index:N\n" + list);
    }
    return new Pkcs11Slot(library.toAbsolutePath(), "index:".equals(name.group(1)), (int) number);
  }

  /** Returns a new provider for this slot, which is not registered with the JVM. */
  Provider newProvider() throws IOException {
    Provider bridge = Security.getProvider("SunPKCS11");
    if (bridge == null) {
      throw new IOException("this Java has no SunPKCS11; use one with jdk.crypto.cryptoki");
    }
    String config =
        "--name = splicesig\nlibrary = "
            + quoted(library.toString())
            + (byIndex ? "\nslotListIndex = " : "\nslot = ")
            + number;
    try {
      return bridge.configure(config);
    } catch (RuntimeException e) {
      throw new IOException("cannot open " + this + ": " + Failures.rootMessage(e), e);
    }
  }

  /** Uses octal escapes, since SunPKCS11 takes any backslash before an n for a line break. */
  private static String quoted(String path) throws IOException {
    if (path.contains("${") || path.contains("/$ISA/")) {
      throw new IOException(
          "Java would expand the $ in " + path + "; name a link to it that has none");
    }
    StringBuilder text = new StringBuilder("\"");
    for (int i = 0; i < path.length(); i++) {
      char c = path.charAt(i);
      text.append(c == '"' || c == '\\' || c < ' ' ? String.format("\\%03o", (int) c) : c);
    }
    return text.append('"').toString();
  }

  /** Returns the options that choose this slot in pkcs11-tool. */
  String toolOptions() {
    return "--module " + library + (byIndex ? " --slot-index " : " --slot ") + number;
  }

  @Override
  public String toString() {
    return (byIndex ? "index:" : "slot:") + number + " of " + library;
  }
}
