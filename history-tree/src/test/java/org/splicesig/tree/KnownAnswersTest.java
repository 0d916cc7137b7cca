package org.splicesig.tree;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** RFC 9162 known answers from transparency-dev/merkle, Certificate Transparency and Sigstore. */
class KnownAnswersTest {
  /** Marked valid, but its equal "roots" are 12-byte placeholders, and we insist on hashes. */
  private static final String PLACEHOLDER_ROOTS =
      "consistency/additional/sizes-are-equal-one-and-proof-is-empty";

  private static JsonNode read(String name) throws IOException {
    Path file = Path.of(System.getProperty("splicesig.testData"), "rfc9162", name);
    assumeTrue(Files.exists(file), "the RFC 9162 known answers are not at " + file);
    return new ObjectMapper().readTree(file.toFile());
  }

  private static byte[] bytes(JsonNode hex) {
    if (!hex.isArray()) {
      return HexFormat.of().parseHex(hex.asText());
    }
    ByteArrayOutputStream joined = new ByteArrayOutputStream();
    // Some cases add an empty string as garbage. It would vanish from a flat proof, so give it
    // bytes.
    hex.forEach(hash -> joined.writeBytes(hash.asText().isEmpty() ? new byte[32] : bytes(hash)));
    return joined.toByteArray();
  }

  @ParameterizedTest
  @CsvSource({"small-trees.json, 98", "large-trees.json, 4"})
  void inclusion(String file, int count) throws IOException {
    JsonNode cases = read(file).get("inclusion");
    assertEquals(count, cases.size());
    for (JsonNode c : cases) {
      boolean verdict =
          Proofs.verifyInclusion(
              bytes(c.get("leafHash")),
              c.get("leafIndex").bigIntegerValue().longValue(), // 2^64 - 1 becomes -1
              c.get("treeSize").longValue(),
              bytes(c.get("proof")),
              bytes(c.get("root")));
      assertEquals(c.get("valid").asBoolean(), verdict, c.get("id").asText());
    }
  }

  @Test
  void consistency() throws IOException {
    JsonNode cases = read("small-trees.json").get("consistency");
    assertEquals(98, cases.size());
    for (JsonNode c : cases) {
      String id = c.get("id").asText();
      boolean verdict =
          Proofs.verifyConsistency(
              c.get("size1").longValue(),
              bytes(c.get("root1")),
              c.get("size2").longValue(),
              bytes(c.get("root2")),
              bytes(c.get("proof")));
      assertEquals(c.get("valid").asBoolean() && !id.equals(PLACEHOLDER_ROOTS), verdict, id);
    }
  }

  @Test
  void ourRootsAndProofsAreThePublishedOnes() throws IOException {
    JsonNode answers = read("small-trees.json");
    HistoryTree tree = new HistoryTree();
    answers.get("leaves").forEach(leaf -> tree.append(new TreeHasher().leaf(bytes(leaf))));
    for (int size = 0; size <= 8; size++) {
      assertArrayEquals(bytes(answers.get("rootsBySize").get(size)), tree.root(size));
    }
    int proofs = 0;
    for (String kind : new String[] {"inclusion", "consistency"}) {
      for (JsonNode c : answers.get(kind)) {
        if (c.get("id").asText().endsWith("/happy-path")) {
          byte[] ours =
              c.has("leafIndex")
                  ? tree.inclusionProof(c.get("leafIndex").asInt(), c.get("treeSize").asInt())
                  : tree.consistencyProof(c.get("size1").asInt(), c.get("size2").asInt());
          assertArrayEquals(bytes(c.get("proof")), ours, c.get("id").asText());
          proofs++;
        }
      }
    }
    assertEquals(10, proofs);
  }
}
