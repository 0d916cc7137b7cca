package org.splicesig.benchmarks.soak;

/** The server's clients. Each has a token, a share of memory and a connection of its own. */
enum SoakClient {
  SIGN_STREAM(SoakServerFiles.LOCAL, false),
  SIGN_UNARY(SoakServerFiles.LOCAL, true),
  SIGN_PLUGIN(SoakServerFiles.REMOTE, false),
  VERIFY_STREAM("", false),
  VERIFY_UNARY("", true);

  /** The key that it signs with, or empty if it verifies. */
  final String key;

  final boolean unary;

  SoakClient(String key, boolean unary) {
    this.key = key;
    this.unary = unary;
  }

  /** Returns whose frame this is. Half are to sign, and three eighths are unary. */
  static SoakClient ofFrame(long number) {
    return switch ((int) (number % 8)) {
      case 0, 4 -> SIGN_STREAM;
      case 2 -> SIGN_UNARY;
      case 6 -> SIGN_PLUGIN;
      case 3, 7 -> VERIFY_UNARY;
      default -> VERIFY_STREAM;
    };
  }
}
