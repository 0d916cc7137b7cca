package org.splicesig.benchmarks.soak;

/** The server's clients. Each has a token, a share of memory and a connection of its own. */
enum Client {
  SIGN_STREAM(Site.LOCAL, false),
  SIGN_UNARY(Site.LOCAL, true),
  SIGN_PLUGIN(Site.REMOTE, false),
  VERIFY_STREAM("", false),
  VERIFY_UNARY("", true);

  /** The key that it signs with, or empty if it verifies. */
  final String key;

  final boolean unary;

  Client(String key, boolean unary) {
    this.key = key;
    this.unary = unary;
  }

  /** Returns whose frame this is. Half are to sign, and three eighths are unary. */
  static Client ofFrame(long number) {
    return switch ((int) (number % 8)) {
      case 0, 4 -> SIGN_STREAM;
      case 2 -> SIGN_UNARY;
      case 6 -> SIGN_PLUGIN;
      case 3, 7 -> VERIFY_UNARY;
      default -> VERIFY_STREAM;
    };
  }
}
