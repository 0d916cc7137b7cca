package org.splicesig.cli.witness;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.Locale;
import org.splicesig.Head;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cli.io.Json;
import org.splicesig.cli.io.Subcommand;
import org.splicesig.cosign.WitnessLog;
import org.splicesig.cosign.WitnessLog.Cosigned;
import org.splicesig.internal.io.Wording;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Lists a witness's journal. */
@Command(
    name = "log",
    description = "List every head that a witness or a threshold party has signed.",
    footer = {
      "%nExamples:",
      "  splicesig witness log alice.journal",
      "  splicesig witness log alice.journal --json | jq -r .batch_root"
    })
final class LogCommand extends Subcommand {
  private static final HexFormat HEX = HexFormat.of();
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSX", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  @Parameters(paramLabel = "JOURNAL", description = "Its journal file, which may be in use.")
  private String file = "";

  @Option(names = "--json", description = "Print one JSON object a line, with the head's bytes.")
  private boolean asJson;

  @Override
  protected void run() throws IOException {
    try (WitnessLog log = WitnessLog.open(Path.of(file))) {
      if (!asJson) {
        row("COSIGNED", "HEAD TIME", "KIND", "TREE ID", "INDEX", "HISTORY", "BATCH", "BATCH ROOT");
      }
      long count = 0;
      for (Cosigned cosigned; (cosigned = log.next()) != null; count++) {
        if (asJson) {
          printJson(cosigned);
        } else {
          printRow(cosigned);
        }
      }
      shell.out().flush();
      shell.note(
          Wording.count(count, "head") + " cosigned for the group with key id " + log.keyId());
      if (log.tornBytes() > 0) {
        shell.note(
            "a torn record of "
                + Wording.count(log.tornBytes(), "byte")
                + " follows, as a crash or a write under way leaves; it is not listed");
      }
    } catch (IOException e) {
      throw explain(e);
    }
  }

  private CommandException explain(IOException e) {
    if (e instanceof CommandException known) {
      return known;
    }
    String message = String.valueOf(e.getMessage());
    int remedy = message.lastIndexOf('\n');
    return remedy < 0 || e instanceof FileSystemException
        ? CommandException.reading(file, e)
        : new CommandException(message.substring(0, remedy), message.substring(remedy + 1));
  }

  private void printRow(Cosigned cosigned) throws IOException {
    Head head = cosigned.head();
    Head.History history = head.history().orElse(null);
    row(
        TIME.format(cosigned.when()),
        TIME.format(head.time()),
        head.kind(),
        history == null ? "-" : HEX.formatHex(history.treeId()),
        history == null ? "-" : history.index(),
        history == null ? "-" : history.size(),
        head.batchSize(),
        HEX.formatHex(head.batchRoot()));
  }

  private void row(Object... cells) throws IOException {
    shell.println(String.format("%-24s  %-24s  %4s  %-32s  %5s  %7s  %7s  %s", cells));
  }

  /** Names the fields as {@code inspect} does, so that the two outputs can be joined. */
  private void printJson(Cosigned cosigned) throws IOException {
    Head head = cosigned.head();
    JsonGenerator json = Json.begin(shell);
    json.writeStringField("cosigned_at", cosigned.when().toString());
    json.writeStringField("key_id", head.keyId().toString());
    json.writeStringField("signed_at", head.time().toString());
    json.writeNumberField("kind", head.kind());
    Head.History history = head.history().orElse(null);
    if (history != null) {
      json.writeStringField("tree_id", HEX.formatHex(history.treeId()));
      json.writeNumberField("history_index", history.index());
      json.writeNumberField("history_size", history.size());
    }
    json.writeNumberField("batch_size", head.batchSize());
    json.writeStringField("batch_root", HEX.formatHex(head.batchRoot()));
    json.writeStringField("head", HEX.formatHex(head.bytes()));
    Json.end(json);
  }
}
