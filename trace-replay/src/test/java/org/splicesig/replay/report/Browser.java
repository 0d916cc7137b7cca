package org.splicesig.replay.report;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** A headless Chromium from the PATH, which opens only local files. */
final class Browser implements AutoCloseable {
  private final ChromeDriver driver;
  private final Path directory;
  private int pages;

  /** Starts it with an empty profile, or skips the calling test if it is not installed. */
  Browser(Path directory) throws IOException {
    this.directory = directory;
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(program("chromium"))
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--user-data-dir=" + Files.createTempDirectory(directory, "profile"));
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    options.setCapability("goog:loggingPrefs", Map.of("browser", "ALL"));
    // With the driver's path given, Selenium Manager never runs.
    ChromeDriverService service =
        new ChromeDriverService.Builder().usingDriverExecutable(program("chromedriver")).build();
    driver = new ChromeDriver(service, options);
  }

  private static File program(String name) {
    Optional<File> found =
        Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
            .map(folder -> new File(folder, name))
            .filter(File::canExecute)
            .findFirst();
    assumeTrue(found.isPresent(), name + " is not on the PATH");
    return found.orElseThrow();
  }

  void open(String html) throws IOException {
    driver.get(Files.writeString(directory.resolve(pages++ + ".html"), html).toUri().toString());
  }

  void emulate(int width, String media, String scheme) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", 800, "deviceScaleFactor", 1, "mobile", false));
    driver.executeCdpCommand("Emulation.setScrollbarsHidden", Map.of("hidden", true));
    Map<String, String> feature = Map.of("name", "prefers-color-scheme", "value", scheme);
    driver.executeCdpCommand(
        "Emulation.setEmulatedMedia", Map.of("media", media, "features", List.of(feature)));
  }

  /** Evaluates JavaScript, in which {@code all(selector)} is an array of elements. */
  Object evaluate(String expression) {
    return driver.executeScript(
        "const all = (s, root = document) => [...root.querySelectorAll(s)]; return " + expression);
  }

  /** Returns new console messages, among which are blocked loads and malformed SVG. */
  List<String> complaints() {
    return driver.manage().logs().get("browser").getAll().stream().map(Object::toString).toList();
  }

  @Override
  public void close() {
    driver.quit();
  }
}
