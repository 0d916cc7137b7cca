package org.splicesig.verify;

import java.util.Objects;
import org.splicesig.Message;
import org.splicesig.internal.Require;

/** One item of a backlog for {@link Verifier#verifyAll}. Immutable. */
public final class SignedMessage {
  private final String signer;
  private final Message message;
  final byte[] signature;

  private SignedMessage(String signer, Message message, byte[] signature) {
    this.signer = Require.name("a signer's name", signer);
    this.message = Objects.requireNonNull(message, "message");
    this.signature = signature.clone();
  }

  /**
   * Returns an item, with the arguments of {@link Verifier#verify}.
   *
   * @throws IllegalArgumentException if the signer's name is over 1,024 characters
   */
  public static SignedMessage of(String signer, Message message, byte[] signature) {
    return new SignedMessage(signer, message, signature);
  }

  /** Returns who is expected to have signed. */
  public String signer() {
    return signer;
  }

  /** Returns the message. */
  public Message message() {
    return message;
  }

  /** Returns the signature. */
  public byte[] signature() {
    return signature.clone();
  }
}
