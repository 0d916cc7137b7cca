package org.splicesig.grpc.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.splicesig.keys.SealerPlugin;

class SealerLifeTest extends Installation {
  @BeforeEach
  void installPlugin() throws IOException {
    write("journal", "");
    try (var jar = new JarOutputStream(Files.newOutputStream(write("plugins/p.jar", "")))) {
      jar.putNextEntry(new JarEntry("META-INF/services/" + SealerPlugin.class.getName()));
      jar.write(RecordingPlugin.class.getName().getBytes(UTF_8));
      for (Class<?> type : List.of(RecordingPlugin.class, RecordingPlugin.Opened.class)) {
        String name = type.getName().replace('.', '/') + ".class";
        jar.putNextEntry(new JarEntry(name));
        try (InputStream in = type.getResourceAsStream("/" + name)) {
          in.transferTo(jar);
        }
      }
    }
  }

  private String yaml(String id) {
    return "plugins: plugins\nkeys: {default: {plugin: recording, settings: {id: %s, journal: '%s'}}}\n"
        .formatted(id, dir.resolve("journal"));
  }

  private String journal() throws IOException {
    return Files.readString(dir.resolve("journal"));
  }

  @Test
  void aSealerIsKeptUntilReplacedAndThenClosedLate() throws IOException {
    start(yaml("a"));
    configure(yaml("a") + "# edited");
    settle();
    assertEquals(1, timesLogged("reloaded"));
    assertEquals("+a", journal());

    configure(yaml("b") + "grace: 1s");
    assertThrows(IOException.class, reloader::reload);
    assertEquals("+a+b-b", journal());

    configure(yaml("c"));
    settle();
    time.advance(Duration.ofSeconds(31));
    settle();
    assertEquals("+a+b-b+c", journal());
    time.advance(Duration.ofSeconds(30));
    settle();
    assertEquals("+a+b-b+c-a", journal());

    sign(channel);
    reloader.close();
    reloader.close();
    assertEquals("+a+b-b+c-a-c", journal());
  }

  @Test
  void aCheckAndAFailedStartCloseWhatTheyOpened() throws IOException {
    configure(yaml("a")).check();
    assertThrows(IOException.class, configure(yaml("b") + "listen: 0.0.0.0:0")::start);
    assertEquals("+a-a+b-b", journal());
  }

  @Test
  void aPluginThatWasDownIsTriedAgain() throws IOException {
    start(yaml("a"));
    String before = activeKey();
    Files.delete(dir.resolve("journal"));
    configure(yaml("b"));
    settle();
    time.advance(Duration.ofSeconds(15));
    settle();
    assertEquals(1, timesLogged("reload refused"));
    assertEquals(before, activeKey());

    write("journal", "");
    time.advance(Duration.ofSeconds(15));
    settle();
    assertEquals("+b", journal());
    assertEquals(1, timesLogged("reloaded"));
  }

  @Test
  void aRetryThatFailsForGoodSaysWhy() throws IOException {
    start(yaml("a"));
    Files.delete(dir.resolve("journal"));
    configure(yaml("b") + "grace: 1s");
    settle();
    write("journal", "");
    time.advance(Duration.ofSeconds(15));
    settle();
    assertEquals(1, timesLogged("needs a restart"));
  }

  @Test
  void aPluginThatBreaksIsARefusalAndLeavesNothingOpen() throws IOException {
    start(yaml("a"));
    configure(yaml("keyless"));
    settle();
    settle();
    assertEquals(1, timesLogged("reload refused"));
    assertEquals("+a+keyless-keyless", journal());
  }
}
