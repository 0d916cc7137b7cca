package org.splicesig.cli.demo;

import java.util.HexFormat;
import org.splicesig.Message;
import org.splicesig.RejectedException;
import org.splicesig.SignQueue;
import org.splicesig.Signer;
import org.splicesig.cli.io.CommandException;
import org.splicesig.keys.KeyId;
import org.splicesig.keys.SigningKey;
import org.splicesig.verify.Verifier;

/** Two forgeries for the demo. Each method returns the reason for the rejection. */
final class DemoForgeries {
  private static final Message FORGED = Message.of("Invoice 0: pay 99 coins to account 666");

  private DemoForgeries() {}

  /** Pairs a real signature with another message. The client's hash checks reject it. */
  static RejectedException.Reason changeMessage(Signer signer, Verifier verifier)
      throws CommandException {
    return rejection(verifier, signer.sign(Message.of(DemoWorkload.bodies(0, 1).get(0))).join());
  }

  /** Signs with another key under the victim's id. Only the public-key check rejects it. */
  static RejectedException.Reason impersonate(KeyId victim, Verifier verifier)
      throws CommandException {
    SigningKey impostor = SigningKey.generate();
    try (Signer signer = SignQueue.create(impostor)) {
      String signature = HexFormat.of().formatHex(signer.sign(FORGED).join());
      String relabelled =
          signature.replace(impostor.publicKey().id().toString(), victim.toString());
      return rejection(verifier, HexFormat.of().parseHex(relabelled));
    }
  }

  private static RejectedException.Reason rejection(Verifier verifier, byte[] signature)
      throws CommandException {
    Throwable failure =
        verifier.verify(DemoScheme.SIGNER, FORGED, signature).handle((valid, e) -> e).join();
    if (failure instanceof RejectedException rejected) {
      return rejected.reason();
    }
    throw failure == null
        ? DemoWorkload.wrong("a forgery was accepted")
        : CommandException.of(failure);
  }
}
