package org.splicesig.threshold.lead;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import com.google.protobuf.ByteString;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.splicesig.threshold.net.Contact;
import org.splicesig.threshold.net.MemberDirectory;

class SignerSelectorTest {
  private static final Set<Integer> ALL = Set.of(1, 2, 3, 4, 5);

  private final SignerSelector selector =
      new SignerSelector(
          new MemberDirectory(
              Collections.nCopies(5, new Contact("p", ByteString.EMPTY, null)), List.of(), 3));

  @Test
  void anUntraceableCheatIsLeftOutAfterAFewAttemptsAndStaysOut() {
    List<List<Integer>> tried = new ArrayList<>();
    List<Integer> signers = selector.pick(ALL, tried);
    while (signers.contains(1)) {
      tried.add(signers);
      selector.failed(signers);
      signers = selector.pick(ALL, tried);
    }
    assertEquals(2, tried.size());
    selector.succeeded(signers);
    assertEquals(signers, selector.pick(ALL, List.of()));
  }

  @Test
  void theOneSetWithNoBanIsFoundEvenIfItRanksLast() {
    selector.failed(List.of(3, 4, 5));
    for (int other : List.of(2, 3, 4)) {
      selector.banned(other, 1);
    }
    selector.banned(2, 3);
    selector.banned(5, 2);
    assertEquals(List.of(3, 4, 5), selector.pick(ALL, List.of()));
    assertNull(selector.pick(ALL, List.of(List.of(3, 4, 5))));
  }
}
