package org.splicesig.grpc.addon;

/** Too few of a group's members could seal. Clients get only the summary; logs get the names. */
public final class QuorumException extends Exception {
  private static final long serialVersionUID = 1;

  private final String summary;

  public QuorumException(String summary, String who) {
    super(who.isEmpty() ? summary : summary + ": " + who, null, false, false);
    this.summary = summary;
  }

  public String summary() {
    return summary;
  }

  @Override
  @SuppressWarnings("OverrideThrowableToString") // A queue quotes this, for users to read.
  public String toString() {
    return String.valueOf(getMessage());
  }
}
