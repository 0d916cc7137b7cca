package org.splicesig.cli.io;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.base.CharMatcher;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.splicesig.Bundle;
import org.splicesig.Message;
import org.splicesig.SignQueue;
import org.splicesig.internal.io.TextInput;
import org.splicesig.keys.SigningKey;
import picocli.CommandLine.TypeConversionException;

/** The fuzz target for the command's own readers, each held to a plain and slow equivalent. */
class LinesFuzzTest {
  enum Form {
    MESSAGE_LINES,
    SIGNATURE_LINES,
    SIGNATURE_FILE,
    DURATION
  }

  List<byte[]> seeds(Form form) {
    List<String> signatures = signatures();
    String lines = String.join("\n", signatures);
    return switch (form) {
      case MESSAGE_LINES -> List.of("one\r\n\na line of over eight bytes\nlast".getBytes(UTF_8));
      case SIGNATURE_LINES ->
          List.of(
              ("\ufeff" + lines + " \r\n\n").getBytes(UTF_8),
              lines.getBytes(UTF_16),
              "U1NCTgEAAAAB\n".getBytes(UTF_8));
      case SIGNATURE_FILE ->
          List.of(
              signatures.get(0).replaceAll(".{64}", "$0\r\n").getBytes(UTF_8),
              signatures.get(0).getBytes(UTF_16));
      case DURATION -> List.of("1h 30min .5s 1.72\u00b5s".getBytes(UTF_8));
    };
  }

  private static List<String> signatures() {
    try (SignQueue queue = SignQueue.builder(SigningKey.generate()).stepped().build()) {
      List<CompletableFuture<byte[]>> signed =
          IntStream.range(0, 8).mapToObj(i -> queue.sign(Message.of("line " + i))).toList();
      while (queue.process()) {}
      return signed.subList(1, 4).stream()
          .map(signature -> Base64.getEncoder().encodeToString(signature.join()))
          .toList();
    }
  }

  boolean accepts(Form form, byte[] input) throws IOException {
    return switch (form) {
      case MESSAGE_LINES -> readMessages(input);
      case SIGNATURE_LINES -> readSignatures(input);
      case SIGNATURE_FILE -> readFile(input);
      case DURATION -> readDuration(new String(input, UTF_8));
    };
  }

  private static boolean readMessages(byte[] input) throws IOException {
    MessageLineReader reader = new MessageLineReader(inPieces(input));
    for (String line : lines(input)) {
      assertTrue(reader.nextLine());
      assertEquals(Message.of(line.getBytes(ISO_8859_1)), reader.message());
    }
    assertFalse(reader.nextLine());
    return true;
  }

  private static boolean readSignatures(byte[] input) throws IOException {
    byte[] all = ascii(input);
    if ((all.length > 0 && all[0] == 0) || (all.length > 1 && all[1] == 0)) {
      assertThrows(IOException.class, () -> new SignatureLines(inPieces(input)));
      return false;
    }
    SignatureLines reader = new SignatureLines(inPieces(input));
    if (Bundle.isBundle(all)) {
      assertArrayEquals(all, reader.next());
      assertNull(reader.next());
      return true;
    }
    boolean readable = true;
    for (String line : lines(ascii(input))) {
      boolean whole = line.length() < MessageLineReader.BUFFER_BYTES;
      String text = trim(line.replaceFirst("^\357\273\277", ""));
      byte[] signature = reader.next();
      if (signature == null) {
        assertEquals("", text, "only blank lines at the end are left out");
      } else {
        boolean bundle = text.startsWith("U1NCT");
        byte[] decoded = whole || bundle ? decode(text) : new byte[0];
        assertArrayEquals(
            bundle && decoded.length == 0 ? SignatureText.UNREADABLE_BUNDLE : decoded, signature);
        readable &= decoded.length > 0;
      }
    }
    assertNull(reader.next());
    return readable;
  }

  private static boolean readFile(byte[] input) throws IOException {
    String text = new String(ascii(input), ISO_8859_1).replaceAll("[ \t\r\n]", "");
    byte[] decoded = decode(text.replace("\0", ""));
    if (decoded.length > 0 && text.contains("\0") && input.length <= SignatureText.MAX_FILE_BYTES) {
      assertThrows(CommandException.class, () -> SignatureText.decodeFile(input));
      return false;
    }
    byte[] expected = decoded.length > 0 ? decoded : input;
    assertArrayEquals(
        input.length > SignatureText.MAX_FILE_BYTES ? new byte[0] : expected,
        SignatureText.decodeFile(input));
    return decoded.length > 0;
  }

  private static boolean readDuration(String text) {
    Duration duration;
    try {
      duration = new DurationConverter().convert(text);
    } catch (TypeConversionException e) {
      return false;
    }
    assertEquals(
        duration,
        new DurationConverter()
            .convert(duration.toSeconds() + "s" + duration.toNanosPart() + "ns"));
    return true;
  }

  /** Takes only what the JDK would write, with or without its padding. */
  private static byte[] decode(String text) {
    try {
      byte[] bytes = Base64.getDecoder().decode(text);
      String written = Base64.getEncoder().withoutPadding().encodeToString(bytes);
      return written.equals(text.replace("=", "")) ? bytes : new byte[0];
    } catch (IllegalArgumentException e) {
      return new byte[0];
    }
  }

  private static String trim(String line) {
    return CharMatcher.anyOf(" \t\r").trimFrom(line);
  }

  private static byte[] ascii(byte[] input) throws IOException {
    return TextInput.open(new ByteArrayInputStream(input), UTF_8).utf8().readAllBytes();
  }

  private static List<String> lines(byte[] input) {
    List<String> lines = List.of(new String(input, ISO_8859_1).split("\n", -1));
    return lines.subList(0, lines.size() - (lines.get(lines.size() - 1).isEmpty() ? 1 : 0));
  }

  /** Gives a little at a time, as a pipe does. */
  private static InputStream inPieces(byte[] input) {
    return new ByteArrayInputStream(input) {
      @Override
      public synchronized int read(byte[] buffer, int offset, int length) {
        return super.read(buffer, offset, Math.min(length, 1 + pos % 97));
      }
    };
  }

  @ParameterizedTest
  @EnumSource
  void everySeedIsAccepted(Form form) throws Exception {
    for (byte[] seed : seeds(form)) {
      assertTrue(accepts(form, seed), () -> HexFormat.of().formatHex(seed));
    }
  }
}
