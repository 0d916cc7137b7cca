package org.splicesig.replay.report;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A record's fields, named once for both JSON and CSV. A nested object becomes columns that start
 * with its name, and an array of objects is left to JSON. A schema is not changed once it is built.
 */
final class Schema<T> {
  private static final MathContext FOUR_DIGITS = new MathContext(4);

  /** Reads a field that may be absent. */
  interface Getter<T, U> {
    @Nullable U get(T from);
  }

  private interface Member<T> {
    void write(T from, JsonGenerator json) throws IOException;
  }

  /** A CSV column, whose cells are null, text, booleans or numbers. */
  record Column<T>(String name, Getter<T, Object> cell) {}

  private record Field<T>(String name, Member<T> value) {}

  private final List<Field<T>> fields = new ArrayList<>();
  private final List<Column<T>> columns = new ArrayList<>();

  /**
   * Starts with a record's components up to its first list or nested record, named in snake case.
   */
  static <R extends Record> Schema<R> of(Class<R> type) {
    Schema<R> schema = new Schema<>();
    for (RecordComponent component : type.getRecordComponents()) {
      if (component.getType() == List.class || component.getType().isRecord()) {
        break;
      }
      String name = component.getName().replaceAll("[A-Z]", "_$0").toLowerCase(Locale.ROOT);
      schema.value(name, from -> read(component, from));
    }
    return schema;
  }

  private static @Nullable Object read(RecordComponent component, Record from) {
    try {
      return component.getAccessor().invoke(from);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("cannot read " + component, e);
    }
  }

  /** Adds text, a constant, a boolean or a number. */
  Schema<T> value(String name, Getter<T, Object> getter) {
    columns.add(new Column<>(name, from -> plain(getter.get(from))));
    return field(name, (from, json) -> write(plain(getter.get(from)), json));
  }

  /** Adds an array of texts, which share one cell in CSV. */
  Schema<T> texts(String name, Function<T, List<String>> getter) {
    columns.add(new Column<>(name, from -> String.join(" | ", getter.apply(from))));
    return field(
        name,
        (from, json) -> {
          String[] texts = getter.apply(from).toArray(String[]::new);
          json.writeArray(texts, 0, texts.length);
        });
  }

  <U> Schema<T> object(String name, Getter<T, U> getter, Schema<U> schema) {
    for (Column<U> column : schema.columns) {
      columns.add(
          new Column<>(
              name + "_" + column.name,
              from -> {
                U inner = getter.get(from);
                return inner == null ? null : column.cell.get(inner);
              }));
    }
    return field(name, (from, json) -> schema.writeObject(getter.get(from), json));
  }

  <U> Schema<T> array(String name, Function<T, Collection<U>> getter, Schema<U> schema) {
    return field(
        name,
        (from, json) -> {
          json.writeStartArray();
          for (U item : getter.apply(from)) {
            schema.writeObject(item, json);
          }
          json.writeEndArray();
        });
  }

  private Schema<T> field(String name, Member<T> value) {
    fields.add(new Field<>(name, value));
    return this;
  }

  List<Column<T>> columns() {
    return List.copyOf(columns);
  }

  void writeFields(T from, JsonGenerator json) throws IOException {
    for (Field<T> field : fields) {
      json.writeFieldName(field.name);
      field.value.write(from, json);
    }
  }

  private void writeObject(@Nullable T from, JsonGenerator json) throws IOException {
    if (from == null) {
      json.writeNull();
    } else {
      json.writeStartObject();
      writeFields(from, json);
      json.writeEndObject();
    }
  }

  private static void write(@Nullable Object value, JsonGenerator json) throws IOException {
    if (value instanceof BigDecimal number) {
      json.writeNumber(number.toPlainString());
    } else if (value instanceof Boolean flag) {
      json.writeBoolean(flag);
    } else if (value == null) {
      json.writeNull();
    } else {
      json.writeString(value.toString());
    }
  }

  /** Turns enums into lower-case names, numbers into decimals, and NaN or infinity into null. */
  private static @Nullable Object plain(@Nullable Object value) {
    if (value instanceof Double real) {
      if (!Double.isFinite(real)) {
        return null;
      }
      BigDecimal exact = BigDecimal.valueOf(real);
      return (Math.abs(real) < 1
              ? exact.round(FOUR_DIGITS)
              : exact.setScale(3, RoundingMode.HALF_UP))
          .stripTrailingZeros();
    }
    if (value instanceof Number whole) {
      return BigDecimal.valueOf(whole.longValue());
    }
    return value instanceof Enum<?> constant ? ReportWording.id(constant) : value;
  }
}
