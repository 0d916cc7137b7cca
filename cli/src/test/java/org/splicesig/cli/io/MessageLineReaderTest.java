package org.splicesig.cli.io;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.splicesig.Message;

class MessageLineReaderTest {
  private final Random random = new Random(1);

  @Test
  void linesAreTheSameHoweverTheyArriveOrFillTheBuffer() throws IOException {
    for (int round = 0; round < 200; round++) {
      List<String> lines = new ArrayList<>();
      for (int i = random.nextInt(6); i >= 0; i--) {
        lines.add(randomLine());
      }
      boolean needsEnd = lines.get(lines.size() - 1).isEmpty();
      String end = needsEnd || random.nextBoolean() ? "\n" : "";
      MessageLineReader reader = new MessageLineReader(trickle(String.join("\n", lines) + end));
      for (String line : lines) {
        assertTrue(reader.nextLine());
        if (random.nextInt(4) > 0) {
          assertEquals(Message.of(line.getBytes(ISO_8859_1)), reader.message());
        }
      }
      assertFalse(reader.nextLine());
    }
  }

  @Test
  void base64HasOneSpellingButForItsPadding() throws IOException {
    SignatureLines lines = new SignatureLines(trickle("QQ==\n QQ\t\nQR==\nQUJ=\nQ Q=\n\n \n"));
    for (int length : new int[] {1, 1, 0, 0, 0}) {
      assertEquals(length, lines.next().length);
    }
    assertNull(lines.next());
  }

  @Test
  void aBundleMayEndAnywhereInTheBuffer() throws IOException {
    for (int extra = -8; extra <= 8; extra++) {
      byte[] bundle = new byte[MessageLineReader.BUFFER_BYTES / 2 * 3 + extra];
      random.nextBytes(bundle);
      System.arraycopy("SSBN".getBytes(ISO_8859_1), 0, bundle, 0, 4);
      String text = " ".repeat(random.nextInt(4)) + Base64.getEncoder().encodeToString(bundle);
      String paddedInside = text.substring(0, 1000) + "=" + text.substring(1001);
      SignatureLines lines =
          new SignatureLines(trickle(text + " \r\n" + paddedInside + "\n" + text));
      assertArrayEquals(bundle, lines.next());
      assertArrayEquals(SignatureText.UNREADABLE_BUNDLE, lines.next());
      assertArrayEquals(bundle, lines.next());
      assertNull(lines.next());
    }
  }

  private String randomLine() {
    int buffers = random.nextInt(3);
    int length =
        buffers * MessageLineReader.BUFFER_BYTES + random.nextInt(buffers == 0 ? 20 : 5) - 2;
    byte[] bytes = new byte[Math.max(0, length)];
    random.nextBytes(bytes);
    return new String(bytes, ISO_8859_1).replace('\n', '\013');
  }

  private InputStream trickle(String bytes) {
    return new ByteArrayInputStream(bytes.getBytes(ISO_8859_1)) {
      @Override
      public synchronized int read(byte[] buffer, int offset, int length) {
        return super.read(buffer, offset, Math.min(length, 1 << random.nextInt(19)));
      }
    };
  }
}
