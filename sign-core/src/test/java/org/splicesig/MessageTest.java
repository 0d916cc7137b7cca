package org.splicesig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.splicesig.Signing.message;

import java.io.ByteArrayInputStream;
import java.security.MessageDigest;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.splicesig.internal.EntryId;

class MessageTest {
  @Test
  void everyWayInGivesTheSameMessage() throws Exception {
    String text = "é😀".repeat(30_000);
    byte[] body = text.getBytes(UTF_8);
    Message message = Message.ofDigest(MessageDigest.getInstance("SHA-256").digest(body));
    assertEquals(message, Message.of(body));
    assertEquals(message, Message.of(text));
    assertEquals(message, Message.of(new ByteArrayInputStream(body)));
    assertEquals(message, Message.of(("<" + text + ">").getBytes(UTF_8), 1, body.length));
    assertEquals(message.withContext("é"), message.withContext("é".getBytes(UTF_8)));
    assertNotEquals(message, message.withContext("é"));
  }

  @Test
  void theCallersArraysAreNotKept() {
    byte[] digest = new byte[32];
    byte[] context = {1};
    Message message = Message.ofDigest(digest).withContext(context);
    digest[0] = context[0] = message.digest()[0] = message.context()[0] = 9;
    assertEquals(Message.ofDigest(new byte[32]).withContext(new byte[] {1}), message);
  }

  @Test
  void everyByteOfADigestIsKeptAndCompared() {
    for (int at = 0; at < 32; at++) {
      byte[] digest = new byte[32];
      digest[at] = 1;
      assertArrayEquals(digest, Message.ofDigest(digest).withContext("c").digest());
      assertNotEquals(Message.ofDigest(new byte[32]), Message.ofDigest(digest));
      assertNotEquals(EntryId.of(new byte[32]), EntryId.of(digest));
    }
  }

  @Test
  void whatCannotBeSignedFaithfullyIsRefused() {
    Message message = message(0);
    assertEquals(255, message.withContext(new byte[255]).context().length);
    assertThrows(IllegalArgumentException.class, () -> message.withContext("é".repeat(128)));
    assertThrows(IllegalArgumentException.class, () -> Message.ofDigest(new byte[31]));
    for (String unpaired : List.of("\ud83d", "a\ude00", "\ud83dx", "😀\ude00")) {
      assertThrows(IllegalArgumentException.class, () -> Message.of(unpaired));
      assertThrows(IllegalArgumentException.class, () -> message.withContext(unpaired));
    }
  }
}
