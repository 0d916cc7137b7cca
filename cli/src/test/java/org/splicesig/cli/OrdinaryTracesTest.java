package org.splicesig.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Made-up files in the shapes that people have. Each folder's expected.json gives the right summary
 * and, as "answers", the end of the offer to paste at each stop on the way to it.
 */
class OrdinaryTracesTest extends CommandFixture {
  private static final Path ROOT = Path.of("src/test/resources/traces");
  private static final Pattern SHELL_WORD = Pattern.compile("(?:'[^']*'|\\\\.|[\\w.:@-])+");

  /** The answers for files whose expected.json says only that they may ask for a flag. */
  private static final Map<String, String> ANSWERS =
      Map.of("comma-in-time.txt", "]+): '", "wrong-array.json", "--conversation :array");

  private static JsonNode expected(Path folder) throws IOException {
    return new ObjectMapper().readTree(folder.resolve("expected.json").toFile());
  }

  static List<Path> files() throws IOException {
    List<Path> files = new ArrayList<>();
    for (Path folder : List.of(ROOT.resolve("ordinary"), ROOT.resolve("exports"))) {
      expected(folder).fieldNames().forEachRemaining(name -> files.add(folder.resolve(name)));
    }
    return files;
  }

  private Result summary(List<String> args) {
    return run(join(args.toArray(String[]::new), "trace", "summary", "--json"));
  }

  private static List<String> pasted(List<String> args, String offer) {
    Stream<String> words =
        SHELL_WORD
            .matcher(offer)
            .results()
            .map(m -> m.group().replaceAll("'([^']*)'|\\\\(.)", "$1$2"));
    return Stream.concat(args.stream(), words).toList();
  }

  @ParameterizedTest
  @MethodSource("files")
  void isReadRightOrOffersFlagsThatWork(Path file) throws IOException {
    String name = file.getFileName().toString();
    JsonNode expected = expected(file.getParent()).get(name);
    List<String> answers = new ArrayList<>();
    expected.path("answers").forEach(answer -> answers.add(answer.textValue()));
    if (expected.has("or_asks_for_a_flag") && ANSWERS.containsKey(name)) {
      answers.add(ANSWERS.get(name));
    }
    List<String> args = List.of(file.toString());
    for (String answer : answers) {
      String error = summary(args).exits(2).err().strip();
      // The year that is offered is the present one.
      String remedy =
          error.substring(error.lastIndexOf('\n')).replaceAll("--year \\d+", "--year 2024");
      List<String> offers = List.of(remedy.substring(remedy.indexOf("--")).split(" or "));
      for (String offer : offers) {
        Result other = summary(pasted(args, offer));
        assertTrue(
            other.status() == 0 || other.err().matches("(?s).*\n(Give|Add the dates) .*"),
            other.err());
      }
      args =
          pasted(
              args,
              offers.stream()
                  .filter(o -> o.endsWith(answer))
                  .findFirst()
                  .orElseThrow(() -> new AssertionError(error)));
    }
    JsonNode summary = summary(args).exits(0).json();
    for (Map.Entry<String, JsonNode> value : expected.get("summary").properties()) {
      JsonNode got = summary.get(value.getKey());
      String shown =
          got.isNumber() ? got.decimalValue().stripTrailingZeros().toPlainString() : got.asText();
      assertEquals(value.getValue().asText(), shown, value.getKey() + " in " + summary);
    }
  }

  @Test
  void aFolderHoldsOnlyMessages() throws IOException {
    Files.createDirectories(dir.resolve("export/red"));
    List<String> folder = List.of(path("export"));
    summary(folder).fails("has no files");
    String day = write("export/red/day.csv", "time,user\n1,a\n");
    write("export/.DS_Store", "\0");
    assertEquals(1, summary(folder).exits(0).json().get("messages").intValue());
    summary(List.of(day, path("export"))).fails("named twice");
    write("export/channels.json", "[{\"created\":1,\"creator\":\"a\"}]");
    summary(folder).fails("different depths");
  }
}
