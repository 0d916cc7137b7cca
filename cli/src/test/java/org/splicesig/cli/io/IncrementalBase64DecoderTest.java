package org.splicesig.cli.io;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.util.Base64;
import java.util.Random;
import org.junit.jupiter.api.Test;

class IncrementalBase64DecoderTest {
  @Test
  void theLastLineNeverChangesHowALineIsRead() {
    Random random = new Random(1);
    IncrementalBase64Decoder decoder = new IncrementalBase64Decoder();
    String symbols = "AQgwz9+/==! ";
    for (int size = 1; size < 400; size++) {
      byte[] signature = new byte[size];
      random.nextBytes(signature);
      for (int round = 0; round < 500; round++) {
        byte[] text = Base64.getEncoder().encode(signature);
        for (int edits = random.nextInt(3); edits > 0; edits--) {
          text[random.nextInt(text.length)] = (byte) symbols.charAt(random.nextInt(12));
        }
        int from = size % 2 == 0 || text.length == 4 ? 0 : 4;
        assertArrayEquals(
            SignatureText.decode(text, from, text.length), decoder.decode(text, from, text.length));
      }
    }
  }
}
