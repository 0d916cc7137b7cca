package org.splicesig.threshold.store;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.splicesig.internal.io.DurableFiles;
import org.splicesig.internal.keyfile.FileKind;
import org.splicesig.internal.keyfile.FramedFile;
import org.splicesig.keys.KeyFormatException;
import org.splicesig.threshold.protocol.KeyShare;

/** The text of a share's {@code .bans} or {@code .checks}, which docs/threshold.md specifies. */
public record BanFile(Path path, FileKind kind, IdentitySeed owner, KeyShare share) {
  /**
   * A file's content.
   *
   * @param needsChecks false for bans of version 1, which had no {@code .checks} beside them
   */
  public record Content(BanRecord record, boolean needsChecks) {}

  /** A .bans of version 1 has only the first line, version 2 has two, and .checks has all. */
  private static final List<Pattern> LINES =
      Stream.of(
              "banned( [1-9][0-9]?){0,32}", "pardons( [0-9]){2,32}", "checking( [1-9][0-9]?){0,32}")
          .map(Pattern::compile)
          .toList();

  /** Every file is padded to one sector, which a disk writes whole or not at all. */
  private static final int BYTES = 512;

  static BanFile bans(ShareFile file, KeyShare share) {
    return new BanFile(file.bans(), ThresholdFiles.BANS, file.owner(), share);
  }

  static BanFile checks(ShareFile file, KeyShare share) {
    return new BanFile(file.checks(), ThresholdFiles.CHECKS, file.owner(), share);
  }

  private boolean isChecks() {
    return kind.equals(ThresholdFiles.CHECKS);
  }

  byte[] text(BanRecord record) {
    List<String> lines = new ArrayList<>();
    lines.add(line("banned", record.banned().stream().sorted()));
    lines.add(line("pardons", IntStream.rangeClosed(1, parties()).mapToObj(record::pardonsOf)));
    if (isChecks()) {
      lines.add(line("checking", record.checking().stream().sorted()));
    }
    String text = FramedFile.frame(kind, String.join("\n", lines) + "\n" + code(lines) + "\n");
    return (text + " ".repeat(BYTES - 1 - text.length()) + "\n").getBytes(US_ASCII);
  }

  private static String line(String name, Stream<Integer> numbers) {
    return name + numbers.map(number -> " " + number).collect(Collectors.joining());
  }

  private String code(List<String> lines) {
    byte[] bound = (share.key().publicKey().id() + " " + String.join("\n", lines)).getBytes(UTF_8);
    return "code " + Base64.getEncoder().encodeToString(owner.code(kind, bound));
  }

  Content read() throws IOException {
    return DurableFiles.read(path, this::parse);
  }

  /** As {@link #read}, from the file's content. */
  public Content parse(byte[] content) throws KeyFormatException {
    String remedy =
        isChecks()
            ? "Move it away, and the next start will say how to go on"
            : "Restore a copy of this share's bans, or move the file away and start with --recreate";
    FramedFile file = new FramedFile(content);
    List<FramedFile.Line> lines = file.body(kind, remedy);
    List<String> texts = lines.stream().map(line -> String.join(" ", line.words())).toList();
    int count = isChecks() ? 3 : file.version() == 1 ? 1 : 2;
    if (texts.size() != count + 1
        || !MessageDigest.isEqual(
            code(texts.subList(0, count)).getBytes(UTF_8), texts.get(count).getBytes(UTF_8))) {
      throw new KeyFormatException("the bans are another share's, or have been altered\n" + remedy);
    }
    if (!IntStream.range(0, count).allMatch(i -> LINES.get(i).matcher(texts.get(i)).matches())) {
      throw FramedFile.damaged(kind);
    }
    return new Content(
        new BanRecord(
            peers(lines.get(0)),
            count > 1 ? pardons(lines.get(1)) : Map.of(),
            count > 2 ? peers(lines.get(2)) : Set.of()),
        count > 1);
  }

  private Set<Integer> peers(FramedFile.Line line) throws KeyFormatException {
    List<Integer> peers = numbers(line);
    if (peers.stream().anyMatch(peer -> peer > parties())) {
      throw FramedFile.damaged(kind);
    }
    return Set.copyOf(peers);
  }

  private Map<Integer, Integer> pardons(FramedFile.Line line) throws KeyFormatException {
    List<Integer> counts = numbers(line);
    if (counts.size() != parties()) {
      throw FramedFile.damaged(kind);
    }
    Map<Integer, Integer> pardons = new HashMap<>();
    for (int peer = 1; peer <= parties(); peer++) {
      if (counts.get(peer - 1) > 0) {
        pardons.put(peer, counts.get(peer - 1));
      }
    }
    return pardons;
  }

  private static List<Integer> numbers(FramedFile.Line line) {
    return line.words().stream().skip(1).map(Integer::valueOf).toList();
  }

  private int parties() {
    return share.parameters().parties();
  }
}
