package org.splicesig.verify.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.splicesig.Message;
import org.splicesig.SignQueue;
import org.splicesig.UndecidedException;
import org.splicesig.Verified;
import org.splicesig.internal.digest.OriginalGuesser;
import org.splicesig.keys.KeyResolver;
import org.splicesig.keys.SigningKey;
import org.splicesig.keys.TrustStore;
import org.splicesig.verify.VerifyQueue;

class WindowedVerifierTest implements WindowedVerifier.Listener {
  private final SigningKey key = SigningKey.generate();
  private final List<String> verdicts = new ArrayList<>();

  @Test
  void verdictsComeInOrderAndNameAProvenChange() throws IOException {
    verify(new TrustStore().add("k", key.publicKey()), "a\r\n", "a\n", "b\n", "a", "\uFEFFa\n");
    assertEquals(
        List.of(
            "MISMATCH TO_CRLF",
            "valid",
            "MISMATCH null",
            "MISMATCH NEWLINE_REMOVED",
            "MISMATCH MARK_ADDED"),
        verdicts);
  }

  @Test
  void anUndecidedMessageIsAnErrorAndNoVerdict() {
    KeyResolver failing = signer -> CompletableFuture.failedFuture(new IOException("no keys"));
    IOException error = assertThrows(IOException.class, () -> verify(failing, "a\n"));
    assertInstanceOf(UndecidedException.class, error.getCause());
    assertEquals(List.of(), verdicts);
  }

  /** Checks each text against a signature of the line "a". */
  private void verify(KeyResolver keys, String... texts) throws IOException {
    try (SignQueue signer = SignQueue.create(key);
        VerifyQueue verifier = VerifyQueue.create(keys);
        VerifyQueue guesses = VerifyQueue.create(keys)) {
      byte[] signature = signer.sign(Message.of("a\n")).join();
      WindowedVerifier window = new WindowedVerifier("k", verifier, guesses, new byte[0], this);
      for (String text : texts) {
        OriginalGuesser originals = OriginalGuesser.ofFile();
        Message message = originals.read(new ByteArrayInputStream(text.getBytes(UTF_8)));
        window.add(message, signature, originals::guesses);
      }
      window.finish();
    }
  }

  @Override
  public void valid(Verified verified, int messages) {
    verdicts.add("valid");
  }

  @Override
  public void rejected(WindowedVerifier.Rejection rejection, int messages) {
    verdicts.add(rejection.reason().name() + " " + rejection.change());
  }

  @Override
  public IOException undecided(Throwable failure) {
    return new IOException(failure);
  }
}
