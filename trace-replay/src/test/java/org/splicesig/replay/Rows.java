package org.splicesig.replay;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.splicesig.replay.trace.Event;
import org.splicesig.replay.trace.Trace;

/** A trace written in a test. Times are in seconds, and one event must be at zero. */
public final class Rows implements Trace {
  private final List<Event> events = new ArrayList<>();
  private final List<String> users = new ArrayList<>();
  private final Map<String, Integer> userNumbers = new HashMap<>();
  private final Map<String, Integer> roomNumbers = new HashMap<>();
  private long resolution = 1;

  public Rows mail(double at, String from, String... to) {
    int[] recipients = Stream.of(to).mapToInt(this::user).toArray();
    return add(at, Event.Kind.MESSAGE, from, recipients, null);
  }

  public Rows chat(double at, String from, String room) {
    return add(at, Event.Kind.MESSAGE, from, new int[0], room);
  }

  public Rows login(double at, String user) {
    return add(at, Event.Kind.LOGIN, user, new int[0], null);
  }

  public Rows logoff(double at, String user) {
    return add(at, Event.Kind.LOGOFF, user, new int[0], null);
  }

  public Rows ticking(long seconds) {
    resolution = seconds * 1_000_000_000;
    return this;
  }

  private Rows add(double at, Event.Kind kind, String user, int[] to, String room) {
    events.add(
        new Event(
            Math.round(at * 1e9), kind, user(user), to, number(roomNumbers, room), Event.NONE));
    return this;
  }

  private int user(String id) {
    int user = number(userNumbers, id);
    if (user == users.size()) {
      users.add(id);
    }
    return user;
  }

  private static int number(Map<String, Integer> known, String id) {
    return id == null ? Event.NONE : known.computeIfAbsent(id, unused -> known.size());
  }

  @Override
  public void forEach(Consumer<Event> action) {
    events.stream().sorted(Comparator.comparingLong(Event::nanos)).forEach(action);
  }

  @Override
  public int users() {
    return users.size();
  }

  @Override
  public int conversations() {
    return roomNumbers.size();
  }

  @Override
  public long fingerprint(int user) {
    return users.get(user).hashCode();
  }

  @Override
  public String domain(int user) {
    String id = users.get(user);
    return id.contains("@") ? id.substring(id.indexOf('@') + 1) : null;
  }

  @Override
  public long resolutionNanos() {
    return resolution;
  }

  @Override
  public String name() {
    return "rows";
  }

  @Override
  public List<String> understanding() {
    return List.of();
  }

  @Override
  public void close() {}
}
