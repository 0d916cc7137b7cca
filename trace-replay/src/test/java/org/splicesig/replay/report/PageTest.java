package org.splicesig.replay.report;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.splicesig.internal.io.Wording;
import org.splicesig.replay.result.Capacity;
import org.splicesig.replay.result.Replay;

class PageTest {
  /** Lists what sticks out of the page or of its chart, and chart labels that collide. */
  private static final String MISPLACED =
      """
      (() => {
        const box = e => e.getBoundingClientRect();
        const wrong = all('body *').filter(e => box(e).right > innerWidth + 1 || box(e).left < -1);
        for (const svg of all('svg')) {
          const s = box(svg);
          wrong.push(...all('text, path, polyline, rect', svg).filter(e => {
            const b = box(e);
            return b.left < s.left - 1 || b.right > s.right + 1
                || b.top < s.top - 1 || b.bottom > s.bottom + 1;
          }));
          const labels = all('text', svg);
          wrong.push(...labels.filter(a => labels.some(b => a !== b
              && box(a).left < box(b).right - 1 && box(b).left < box(a).right - 1
              && box(a).top < box(b).bottom - 2 && box(b).top < box(a).bottom - 2)));
        }
        if (document.documentElement.scrollWidth > innerWidth) wrong.push(document.body);
        return wrong.map(e => e.outerHTML.slice(0, 120));
      })()
      """;

  @TempDir static Path directory;
  private static Browser browser;

  /** Starts the browser within the first test, so that a skip is reported for each. */
  private static void open(Replay replay, Capacity capacity) throws IOException {
    open(Reports.html(replay, capacity));
  }

  private static void open(String page) throws IOException {
    if (browser == null) {
      browser = new Browser(directory);
    }
    browser.open(page);
    for (int width : new int[] {320, 1280}) {
      browser.emulate(width, "screen", "light");
      assertEquals(List.of(), browser.evaluate(MISPLACED), "at " + width + " pixels");
    }
    assertEquals(List.of(), browser.complaints());
    assertEquals(0L, browser.evaluate("performance.getEntriesByType('resource').length"));
    assertEquals(0L, browser.evaluate("all('script, img, link, [src], [href], [onerror]').length"));
  }

  @AfterAll
  static void quit() {
    if (browser != null) {
      browser.close();
    }
  }

  @Test
  void everyChartDrawsEveryMode() throws IOException {
    open(Samples.typical(), Samples.typicalCapacity());
    assertEquals(
        Collections.nCopies(9, 3L),
        browser.evaluate(
            "all('svg').map(s => all('.series', s).filter(g => g.getBBox().width > 5).length)"));
    assertEquals(2L, browser.evaluate("all('.level').length"));
    assertEquals(true, browser.evaluate("all('.series .flag', all('svg')[0]).length >= 3"));
    assertEquals(
        true,
        browser.evaluate("all('svg').every(s => all('title, desc', s).every(t => t.textContent))"));
  }

  @Test
  void aSearchOpensWithItsAnswerAndEndsWithItsSettings() throws IOException {
    open(Reports.html(Samples.typicalCapacity(), List.of("chat.csv")));
    assertEquals(
        "For 100,000 messages a second with p99 within 50 ms, use spliced mode, embedded.",
        browser.evaluate("all('h2')[0].textContent"));
    assertEquals(true, browser.evaluate("all('.answer')[0].getBoundingClientRect().bottom < 800"));
    assertEquals(2L, browser.evaluate("all('.level').length"));
    String yaml = (String) browser.evaluate("all('section:last-child pre')[0].textContent");
    assertEquals(AdvisedSettings.of(Samples.typicalCapacity(), List.of()).yaml(), yaml);
  }

  @Test
  void isDarkOnlyOnADarkScreen() throws IOException {
    open(Samples.typical(), null);
    String background = "getComputedStyle(document.body).backgroundColor";
    assertEquals("rgb(255, 255, 255)", browser.evaluate(background));
    browser.emulate(1280, "screen", "dark");
    assertEquals("rgb(20, 24, 29)", browser.evaluate(background));
    browser.emulate(700, "print", "dark");
    assertEquals("rgb(255, 255, 255)", browser.evaluate(background));
    assertEquals(List.of(), browser.evaluate(MISPLACED));
  }

  @Test
  void hostileTextStaysText() throws IOException {
    open(Samples.hostile(), Samples.hostileCapacity());
    String shown = Wording.printable(Samples.HOSTILE);
    assertEquals(shown, browser.evaluate("all('h1')[0].textContent"));
    assertEquals("splicesig replay: " + shown, browser.evaluate("document.title"));
    assertEquals(
        Collections.nCopies(4, shown), browser.evaluate("all('li').map(e => e.textContent)"));
    String page = (String) browser.evaluate("document.body.textContent");
    assertTrue(page.contains("fell behind on " + shown));
    open(Reports.html(Samples.hostileCapacity(), List.of(Samples.HOSTILE)));
    page = (String) browser.evaluate("document.body.textContent");
    assertTrue(page.contains("These are for " + shown));
    assertTrue(page.contains("<script>document.title='\\''x'\\''</script>"));
  }

  @Test
  void thePolicyBlocksWhatEscapingMightMiss() throws IOException {
    open(Samples.remote(), null);
    String script = "<script>document.title = 'ran'</script></main>";
    browser.open(Reports.html(Samples.remote(), null).replace("</main>", script));
    assertEquals(false, browser.evaluate("document.title === 'ran'"));
    assertTrue(browser.complaints().toString().contains("Content Security Policy"));
  }

  @Test
  void degenerateResultsStillFit() throws IOException {
    for (Replay replay : Samples.degenerate()) {
      open(replay, null);
    }
    for (Capacity capacity : Samples.degenerateCapacities()) {
      open(Samples.typical(), capacity);
      open(Reports.html(capacity, List.of()));
    }
  }
}
