package org.splicesig.keys;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.bouncycastle.util.Arrays.concatenate;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.keys.KeyAssertions.assertRefused;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.splicesig.proto.v1.Signature;

@Tag("both-providers")
class SealVectorsTest {
  @Test
  void everySealInTheFormatVectorsGetsItsVerdict() throws Exception {
    Path file = Path.of(System.getProperty("splicesig.root"), "docs", "format-v1-vectors.json");
    JsonNode vectors = new ObjectMapper().readTree(file.toFile());
    int checked = 0;
    for (JsonNode vector : vectors.get("cases")) {
      String expected = vector.get("expect").asText();
      if (!expected.equals("valid") && !expected.equals("bad-seal")) {
        continue;
      }
      String name = vector.get("name").asText();
      String pem = vectors.get("keys").get(vector.get("key").asText()).asText();
      VerifyingKey key = KeyFiles.parseVerifyingKey(pem.getBytes(US_ASCII));
      assertEquals(pem, KeyFiles.toPem(key), name);

      byte[] encoded = vector.get("signature").binaryValue();
      Signature signature = Signature.parseFrom(encoded);
      byte[] head = signature.getHead().toByteArray();
      assertArrayEquals(Arrays.copyOfRange(head, 1, 17), key.id().bytes(), name);
      byte[] data = concatenate("splicesig/v1\0".getBytes(US_ASCII), head);
      assertEquals(
          expected.equals("valid"), key.verifySeal(data, signature.getSeal().toByteArray()), name);

      assertRefused("a splicesig signature", encoded);
      assertRefused("a splicesig signature", vector.get("signature").asText());
      checked++;
    }
    assertTrue(checked >= 59, "only " + checked + " seals");
  }
}
