package org.splicesig.replay.read;

import java.nio.charset.Charset;
import java.time.ZoneId;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.splicesig.replay.trace.Column;
import org.splicesig.replay.trace.DateOrder;

/** The user's options for reading a trace. A null option is inferred from the input. */
public final class ReadSettings {
  public final Map<Column, String> columns = new EnumMap<>(Column.class);
  public @Nullable String timeFormat;
  public @Nullable String pattern;
  public @Nullable Integer year;
  public @Nullable ZoneId zone;
  public @Nullable DateOrder dateOrder;
  public @Nullable Character decimalMark;
  public @Nullable Character delimiter;
  public @Nullable Boolean header;
  public @Nullable String array;
  public @Nullable Charset encoding;
  public boolean skipBadRows;
}
