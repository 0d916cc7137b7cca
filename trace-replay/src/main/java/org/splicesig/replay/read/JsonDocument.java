package org.splicesig.replay.read;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.Reader;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.splicesig.replay.trace.TraceException;

/**
 * Streams the records of a JSON array. Unless the user names it, it is the one whose first record
 * has a time, and no other array at any depth may have times or be called "messages".
 */
final class JsonDocument extends RowSource {
  private static final String MESSAGES = "(?is).*(messages|message_?list|posts)";
  private static final String DOUBT = "it is not plain which array holds the messages";

  private final JsonParser json;
  private final ColumnNames known;
  private final boolean named;
  private final Set<String> rivalFlags = new LinkedHashSet<>();
  private final Set<String> otherFlags = new LinkedHashSet<>();
  private FieldTable fields;
  private @Nullable String array;
  private boolean inside;
  private long arrays;

  /** An {@code array} path of "" means the top level: an array, or a series of records. */
  JsonDocument(Reader text, ColumnNames known, @Nullable String array) throws IOException {
    this.json = JsonFields.FACTORY.createParser(text);
    this.known = known;
    this.array = array;
    named = array != null;
    fields = new FieldTable(known);
    names = fields.names;
  }

  /** Stops if the records seem to be conversations, each with its list of messages. */
  static void refuseInnerLists(RowSource table, ColumnNames known) throws TraceException {
    String path = table instanceof JsonDocument d && d.array != null ? d.array : "";
    List<String> lists = known.timedLists(table.names);
    List<String> own = table.names.stream().filter(n -> known.namesTime(List.of(n))).toList();
    if (lists.stream().anyMatch(list -> list.matches(MESSAGES) || own.isEmpty())) {
      Stream<String> outer = own.stream().map(name -> TraceWording.flag("time", name));
      throw TraceWording.ask(DOUBT, Stream.concat(lists.stream().map(l -> flags(path, l)), outer));
    }
  }

  @Override
  @Nullable Row next() throws IOException {
    try {
      for (JsonToken token; (token = json.nextToken()) != null; ) {
        Row row = step(token);
        if (row != null) {
          return row;
        }
      }
    } catch (JsonProcessingException e) {
      String cause = "line " + json.currentLocation().getLineNr() + ": " + JsonFields.describe(e);
      throw new TraceException(cause, "Correct the file, or export it again.");
    }
    Set<String> offered = rivalFlags.isEmpty() ? otherFlags : rivalFlags;
    if (names.isEmpty() ? !offered.isEmpty() : !named && rivalFlags.size() > 1) {
      String absent = "it has no records in " + TraceWording.quote("" + array);
      throw TraceWording.ask(named ? absent : DOUBT, offered.stream());
    }
    return null;
  }

  private @Nullable Row step(JsonToken token) throws IOException {
    if (inside || (token == JsonToken.START_OBJECT && "".equals(array))) {
      inside &= token != JsonToken.END_ARRAY;
      return token == JsonToken.END_ARRAY ? null : read(fields);
    }
    if (token != JsonToken.START_ARRAY) {
      return null;
    }
    arrays++;
    String path = path(json.getParsingContext());
    inside = path.equals(array);
    boolean above = named && array != null && array.startsWith(path.isEmpty() ? "" : path + ".");
    return inside || above ? null : probe(path);
  }

  /** Selects the first array that has a time and returns its first record. Skips any other. */
  private @Nullable Row probe(String path) throws IOException {
    FieldTable tried = new FieldTable(known);
    Row first = Row.broken(0, "it is empty");
    for (int n = 0; !inside && json.nextToken() != JsonToken.END_ARRAY; n++) {
      if (n < Sample.ROWS) {
        first = read(tried);
        inside = n == 0 && array == null && known.namesTime(tried.names);
      }
      json.skipChildren();
    }
    List<String> lists = known.timedLists(tried.names);
    boolean dated = first.cells().stream().anyMatch(cell -> DateText.parse(cell) != null);
    boolean rival = known.namesTime(tried.names) || path.matches(MESSAGES);
    Set<String> offered = rival || (dated && lists.isEmpty()) ? rivalFlags : otherFlags;
    if (!tried.names.isEmpty() && offered.size() < TraceWording.MAX_ITEMS) {
      offered.add(TraceWording.flag("array", path));
    }
    if (inside) {
      array = path;
      fields = tried;
      names = tried.names;
    } else if (rivalFlags.size() < TraceWording.MAX_ITEMS) {
      lists.forEach(list -> rivalFlags.add(flags(path, list)));
    }
    return inside ? first : null;
  }

  private static String flags(String array, String list) {
    String path = array.isEmpty() ? list : array + "." + list;
    return TraceWording.flag("array", path) + " --conversation :array";
  }

  private Row read(FieldTable into) throws IOException {
    into.startRow();
    if (known.chosen().containsValue(":array")) {
      into.put(":array", "" + arrays);
    }
    return JsonFields.read(json, into, json.currentTokenLocation().getLineNr());
  }

  private static String path(JsonStreamContext context) {
    String outer = context.inRoot() ? "" : path(context.getParent());
    String name = context.inObject() ? context.getCurrentName() : "";
    return outer + (outer.isEmpty() || name.isEmpty() ? "" : ".") + name;
  }

  @Override
  String format() {
    boolean top = array == null || array.isEmpty();
    return "JSON, records " + (top ? "at the top level" : "in " + TraceWording.quote("" + array));
  }
}
