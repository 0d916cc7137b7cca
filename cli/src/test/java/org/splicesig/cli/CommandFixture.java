package org.splicesig.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.splicesig.cli.io.Shell;
import org.splicesig.cli.io.Terminal;

/** Runs the command in this process, with a key pair in a directory of its own. */
abstract class CommandFixture implements Terminal {
  /** As {@link #write} stores it. */
  static final String BOM = "\357\273\277";

  @TempDir Path dir;
  String key;
  String pub;
  InputStream stdin = InputStream.nullInputStream();
  final Map<String, String> environment = new HashMap<>();
  final Queue<String> typed = new ArrayDeque<>();

  @BeforeEach
  void makeKey() {
    run("keygen", "--out", path("k")).exits(0);
    key = path("k.key");
    pub = path("k.pub");
  }

  Result run(String... args) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Result result = runInto(out, args);
    return new Result(result.status(), out.toString(UTF_8), result.err());
  }

  Result runInto(OutputStream out, String... args) {
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    int status = Main.run(new Shell(stdin, out, err, environment, this), args);
    return new Result(status, "", err.toString(UTF_8));
  }

  Result sign(String... args) {
    return run(join(args, "sign", "--key", key));
  }

  Result verify(String... args) {
    return run(join(args, "verify", "--key", pub));
  }

  String signLines(String content, String... options) throws IOException {
    return sign(join(options, "--lines", write("signed", content))).exits(0).out();
  }

  Result verifyLines(String content, String signatures, String... options) throws IOException {
    return verify(
        join(options, "--lines", write("log", content), "--signatures", write("sigs", signatures)));
  }

  String path(String name) {
    return dir.resolve(name).toString();
  }

  /** Writes one byte for each character, and returns the path. */
  String write(String name, String bytes) throws IOException {
    return Files.writeString(dir.resolve(name), bytes, ISO_8859_1).toString();
  }

  String read(String name) throws IOException {
    return Files.readString(dir.resolve(name), ISO_8859_1);
  }

  void pipe(String bytes) {
    stdin = new ByteArrayInputStream(bytes.getBytes(ISO_8859_1));
  }

  static String[] join(String[] last, String... first) {
    return Stream.concat(Stream.of(first), Stream.of(last)).toArray(String[]::new);
  }

  @Override
  public int columns() {
    return 0;
  }

  @Override
  public boolean showsOutput() {
    return false;
  }

  @Override
  public char[] askSecret(String prompt) {
    return typed.isEmpty() ? null : typed.remove().toCharArray();
  }
}
