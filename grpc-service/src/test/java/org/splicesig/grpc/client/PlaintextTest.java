package org.splicesig.grpc.client;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;
import org.splicesig.grpc.PlaintextException;
import org.splicesig.grpc.SplicesigClient;

/** Nothing here is submitted, so nothing is looked up or dialled. */
class PlaintextTest {
  /** A name that is not known to be loopback. */
  private static SplicesigClient distant() {
    return SplicesigClient.at("splicesig.localhost:1");
  }

  @Test
  void verdictsAndKeysAreNotTrustedInPlainTextBeyondLoopback() {
    for (SplicesigClient client :
        new SplicesigClient[] {distant(), distant().allowPlaintextToken()}) {
      assertEquals(
          """
          refusing to trust verdicts from splicesig.localhost:1 in plain text, where others could change them
          Call tls(), or allowPlaintext() on a network that is protected by other means.""",
          assertThrows(PlaintextException.class, client::verifier).getMessage());
      assertThrows(PlaintextException.class, client::strictVerifier);
      String keys = assertThrows(PlaintextException.class, client::keys).getMessage();
      assertTrue(keys.startsWith("refusing to trust keys"), keys);
    }
  }

  @Test
  void tlsOrConsentAllowsThemAndSigningNeedsNeither() {
    distant().tls().verifier().close();
    distant().token("secret").allowPlaintext().verifier().close();
    distant().signer().close();
    assertThrows(PlaintextException.class, distant().token("secret")::signer);
  }
}
