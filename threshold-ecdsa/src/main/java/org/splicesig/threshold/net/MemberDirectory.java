package org.splicesig.threshold.net;

import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A group's members and their addresses. Parties are numbered from 1, and coordinators from 0.
 *
 * @param threshold how many parties sign
 */
public record MemberDirectory(List<Contact> parties, List<Contact> coordinators, int threshold) {
  public List<Integer> numbers() {
    return IntStream.rangeClosed(1, parties.size()).boxed().toList();
  }

  public List<Integer> peersOf(int party) {
    return numbers().stream().filter(other -> other != party).toList();
  }

  public Contact party(int number) {
    return parties.get(number - 1);
  }

  public String name(int party) {
    return party(party).name();
  }

  public String names(Collection<Integer> parties) {
    return parties.stream().map(this::name).collect(Collectors.joining(", "));
  }
}
