package org.splicesig.keys;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Runs the programs that people make keys with, in a scratch directory. */
record Programs(Path directory) {
  /** Commands read it from the files {@code in.txt} and {@code out.txt}, never as an argument. */
  static final String PASSPHRASE = "correct hörse ✓";

  private static final Pattern SPACE = Pattern.compile(" ");

  /** Runs a command whose arguments are split at spaces, {@code ''} being the empty one. */
  byte[] run(String command) throws IOException, InterruptedException {
    List<String> arguments =
        new ArrayList<>(SPACE.splitAsStream(command).map(a -> a.replace("''", "")).toList());
    arguments.set(0, find(arguments.get(0)));
    write("in.txt", PASSPHRASE.getBytes(UTF_8));
    write("out.txt", PASSPHRASE.getBytes(UTF_8));
    ProcessBuilder builder =
        new ProcessBuilder(arguments)
            .directory(directory.toFile())
            .redirectError(directory.resolve("stderr").toFile());
    builder.environment().put("SSH_ASKPASS", directory.resolve("askpass").toString());
    builder.environment().put("SSH_ASKPASS_REQUIRE", "force");
    Process process = builder.start();
    process.getOutputStream().close();
    byte[] output = process.getInputStream().readAllBytes();
    assertEquals(0, process.waitFor(), command + "\n" + new String(read("stderr"), UTF_8));
    return output;
  }

  /** Has OpenSSL make a key file, and returns the key as OpenSSL encodes its public half. */
  VerifyingKey generate(String file, String options) throws IOException, InterruptedException {
    run("openssl genpkey -out " + file + " " + options);
    byte[] spki = run("openssl pkey -pubout -outform DER -in " + file);
    VerifyingKey key = KeyFiles.parseVerifyingKey(spki);
    assertArrayEquals(spki, key.encoded());
    return key;
  }

  byte[] read(String file) throws IOException {
    return Files.readAllBytes(directory.resolve(file));
  }

  Path write(String file, byte[] content) throws IOException {
    return Files.write(directory.resolve(file), content);
  }

  private static String find(String program) {
    String path =
        System.getProperty("java.home") + "/bin" + File.pathSeparator + System.getenv("PATH");
    List<Path> found =
        Pattern.compile(File.pathSeparator)
            .splitAsStream(path)
            .map(folder -> Path.of(folder, program))
            .filter(Files::isExecutable)
            .toList();
    assumeTrue(!found.isEmpty(), program + " is not installed");
    return found.get(0).toString();
  }
}
