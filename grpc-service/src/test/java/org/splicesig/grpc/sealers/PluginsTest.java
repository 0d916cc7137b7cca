package org.splicesig.grpc.sealers;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.splicesig.Message;
import org.splicesig.SignQueue;
import org.splicesig.internal.io.Failures;
import org.splicesig.keys.Sealer;
import org.splicesig.keys.SealerPlugin;

class PluginsTest {
  /** Takes the name of a class of the server's, and checks what else it can see. */
  private static final String SOURCE =
      """
      package io.grpc;

      import java.util.Map;
      import java.util.concurrent.CompletionStage;
      import org.splicesig.keys.*;

      public class Status implements SealerPlugin, Sealer, AutoCloseable {
        static final SigningKey KEY = SigningKey.generate();

        public String name() { return "%s"; }
        public VerifyingKey publicKey() { return KEY.publicKey(); }
        public double sealsPerSecond() { return 7; }
        public int epochLength() { return 9; }
        public void close() { throw new IllegalStateException("closed"); }

        public Sealer open(Map<String, String> settings) {
          try {
            Thread.currentThread().getContextClassLoader().loadClass(settings.get("load"));
            return this;
          } catch (ClassNotFoundException e) {
            throw new NoClassDefFoundError(e.getMessage());
          }
        }

        public CompletionStage<byte[]> seal(byte[] data) {
          boolean own = Thread.currentThread().getContextClassLoader() == getClass().getClassLoader();
          return own ? KEY.seal(data) : null;
        }
      }
      """;

  @TempDir Path plugins;
  @TempDir Path work;

  private void build(String jar, String name) throws IOException {
    Path classes = Files.createTempDirectory(work, "classes");
    Path source = Files.writeString(work.resolve("Status.java"), SOURCE.formatted(name));
    Path services = Files.createDirectories(classes.resolve("META-INF/services"));
    Files.writeString(services.resolve(SealerPlugin.class.getName()), "io.grpc.Status");
    Path target = plugins.resolve(jar);
    Files.createDirectories(target.getParent());
    String classPath = System.getProperty("java.class.path");
    run("javac", "-proc:none", "-cp", classPath, "-d", classes.toString(), source.toString());
    run("jar", "cf", target.toString(), "-C", classes.toString(), ".");
  }

  private static void run(String tool, String... arguments) {
    assertEquals(
        0, ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, arguments));
  }

  private Sealer open(String name) throws IOException {
    return Plugins.open(plugins, name, Map.of("load", "java.sql.Date"));
  }

  private void assertRefused(String name, String... texts) {
    String message = assertThrows(IOException.class, () -> open(name)).getMessage();
    for (String text : texts) {
      assertTrue(message.contains(text), message);
    }
  }

  @Test
  void eachJarAndFolderHasItsOwnClasses() throws IOException {
    List<String> names = List.of("a", "b", "c");
    build("a.jar", "a");
    build("b.jar", "b");
    build("a folder #1/c.jar", "c");
    ClassLoader before = Thread.currentThread().getContextClassLoader();
    for (String name : names) {
      try (SignQueue queue = SignQueue.create(open(name))) {
        assertTrue(queue.sign(Message.of("hi")).join().length > 0);
      }
    }
    assertNotEquals(open("a").publicKey(), open("b").publicKey());
    assertSame(before, Thread.currentThread().getContextClassLoader());
  }

  @Test
  void hidesTheServersLibraries() throws IOException {
    build("a.jar", "a");
    for (String hidden :
        List.of(
            "io.netty.buffer.ByteBuf", "org.splicesig.internal.Format", Plugins.class.getName())) {
      Map<String, String> settings = Map.of("load", hidden);
      IOException e = assertThrows(IOException.class, () -> Plugins.open(plugins, "a", settings));
      assertTrue(e.getMessage().contains("NoClassDefFoundError: " + hidden), e.getMessage());
    }
  }

  @Test
  void passesOnLimitsAndClosing() throws IOException {
    build("a.jar", "a");
    Sealer sealer = open("a");
    assertEquals(7, sealer.sealsPerSecond());
    assertEquals(9, sealer.epochLength());
    assertEquals(
        "closed",
        Failures.rootMessage(assertThrows(IOException.class, ((Closeable) sealer)::close)));
  }

  @Test
  void keepsAPluginUntilItsJarChanges() throws IOException {
    build("a.jar", "a");
    Sealer first = open("a");
    assertEquals(first.publicKey(), open("a").publicKey());
    build("a.jar", "a");
    assertNotEquals(first.publicKey(), open("a").publicKey());
  }

  @Test
  void errorsNameWhatWasFound() throws IOException {
    build("a.jar", "a");
    build("..data/a.jar", "a");
    Files.writeString(plugins.resolve("cut.jar"), "PK");
    Files.writeString(plugins.resolve("notes.txt"), "");
    assertEquals("ed25519", open("a").publicKey().algorithm());
    assertRefused("b", "no plug-in 'b'", "[a]", "cut.jar");
    build("old/a.jar", "a");
    assertRefused("a", "more than one", "a.jar", "old");
    plugins = plugins.resolve("absent");
    assertRefused("a", "no plug-in directory");
  }
}
