package org.splicesig.cli.sign;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.splicesig.Message;
import org.splicesig.Signer;
import org.splicesig.cli.io.CompanionKind;
import org.splicesig.cli.io.FileErrors;
import org.splicesig.cli.io.Input;
import org.splicesig.cli.io.MessageLineReader;
import org.splicesig.cli.io.MessageOptions;
import org.splicesig.cli.io.Progress;
import org.splicesig.cli.io.ReadAhead;
import org.splicesig.cli.io.Subcommand;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Signs files or lines. One thread reads and submits, and another writes results in order. */
@Command(
    name = "sign",
    description = "Sign files, or each line of a file.",
    customSynopsis = {
      "splicesig sign --key KEY [OPTIONS] FILE...",
      "       splicesig sign --key KEY [OPTIONS] --lines FILE",
      "       splicesig sign --key KEY --roster FILE [OPTIONS] ...",
      "       splicesig sign --server HOST:PORT [--key NAME] [OPTIONS] ..."
    },
    footer = {
      "%nA file's signature goes to FILE.sig. Those of lines, and that of standard input, go to"
          + " standard output, one to a line in base64.",
      "%nExamples:",
      "  splicesig sign --key alice.key dist/*.tar.gz",
      "  splicesig sign --key alice.key --lines events.log > events.sigs",
      "  splicesig sign --server localhost:50051 report.pdf",
      "  splicesig sign --key authority.key --roster group.roster report.pdf",
      "  tail -f app.log | splicesig sign --key alice.key --context audit --lines -"
    })
public final class SignCommand extends Subcommand {
  /** The most pending signatures: two batches, so one fills while the other is written. */
  private static final int WINDOW = 2 * SignerOptions.BATCH;

  private record Signing(String file, CompletableFuture<byte[]> signature) {}

  @Mixin private SignerOptions signerOptions = new SignerOptions();
  @Mixin private MessageOptions messages = new MessageOptions();

  @Option(
      names = "--replace",
      description = "Write over any FILE.sig, and not only this key's own unstamped signature.")
  private boolean replace;

  @Option(names = "--json", description = "Print the signatures as JSON.")
  private boolean json;

  @Override
  protected void run() throws IOException {
    signerOptions.check();
    messages.check();
    String lines = messages.lines();
    if (lines != null) {
      signLines(lines);
    } else {
      exitStatus = signFiles(messages.files(shell, CompanionKind.SIGNATURE));
    }
  }

  private void signLines(String file) throws IOException {
    Signer signer = signerOptions.open(shell, !Input.isRegularFile(file));
    SignaturePrinter printer = new SignaturePrinter(shell, CompanionKind.SIGNATURE, json);
    try (Progress progress = new Progress(shell, "Signing", List.of(file))) {
      if (shell.terminal().showsOutput()) {
        progress.hide();
      }
      try (ReadAhead<CompletableFuture<byte[]>> signatures =
          ReadAhead.start(WINDOW, sink -> submitLines(signer, file, progress, sink))) {
        for (CompletableFuture<byte[]> next; (next = signatures.next()) != null; ) {
          if (!next.isDone()) {
            printer.flush();
          }
          printer.line(next.join());
          if (!signatures.isReady()) {
            printer.flush();
          }
        }
      }
    }
    printer.finish(new FileErrors(shell));
  }

  private void submitLines(
      Signer signer, String file, Progress progress, ReadAhead.Sink<CompletableFuture<byte[]>> sink)
      throws IOException {
    UnaryOperator<Message> inContext = messages.context();
    try (signer;
        Input input = progress.track(shell.open(file))) {
      input.beforeRead(sink);
      MessageLineReader lines = new MessageLineReader(input);
      while (lines.nextLine()) {
        sink.add(signer.sign(inContext.apply(lines.message())));
      }
    }
  }

  private int signFiles(List<String> files) throws IOException {
    Signer signer = signerOptions.open(shell, false);
    FileSigningRun run = new FileSigningRun(shell, CompanionKind.SIGNATURE, files, replace, json);
    try (Progress progress = new Progress(shell, "Signing", files);
        ReadAhead<Signing> signings =
            ReadAhead.start(WINDOW, sink -> submitFiles(signer, files, run, progress, sink))) {
      for (Signing next; (next = signings.next()) != null; ) {
        run.save(next.file, next.signature.join());
      }
    }
    return run.finish();
  }

  private void submitFiles(
      Signer signer,
      List<String> files,
      FileSigningRun run,
      Progress progress,
      ReadAhead.Sink<Signing> sink)
      throws IOException {
    UnaryOperator<Message> inContext = messages.context();
    try (signer) {
      for (String file : files) {
        Message message = run.read(file, progress);
        if (message != null) {
          sink.add(new Signing(file, signer.sign(inContext.apply(message))));
        }
      }
    }
  }
}
