package org.splicesig.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.splicesig.keys.KeyFiles;

class InspectTest extends CommandFixture {
  @Test
  void itSaysThatNothingIsVerified() throws IOException {
    sign(write("a", "one")).exits(0);
    run("inspect", path("a.sig"))
        .exits(0)
        .prints("NOT VERIFIED")
        .prints(KeyFiles.readVerifyingKey(Path.of(pub)).id().toString());
  }

  @ParameterizedTest
  @CsvSource({"simple, 1", "merkle, 2000", "spliced, 2000"})
  void everyLineIsShown(String mode, int batch) throws IOException {
    pipe(signLines("a\n".repeat(2000), "--mode", mode));
    JsonNode result = run("inspect", "--json", "-").exits(0).json();
    assertEquals("false", result.get("verified").toString());
    assertEquals(2000, result.get("signatures").size());
    JsonNode last = result.at("/signatures/1999");
    assertEquals(mode, last.get("mode").asText());
    assertEquals(batch, last.get("batch_size").asInt());
    assertEquals(batch - 1, last.get("leaf_index").asInt());
  }

  @Test
  void aDamagedLineIsNamedAndTheRestAreShown() throws IOException {
    pipe("junk!\n" + signLines("a\n"));
    JsonNode result = run("inspect", "--json", "-").fails("1 line with no readable").json();
    assertTrue(result.at("/signatures/0/error").asText().startsWith("malformed"));
    assertEquals("spliced", result.at("/signatures/1/mode").asText());
  }
}
