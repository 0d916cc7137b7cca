package org.splicesig.cli.io;

import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Parses a fraction, written as {@code 0.05} or {@code 5%}. */
public final class FractionConverter implements ITypeConverter<Double> {
  @Override
  public Double convert(String text) {
    if (!text.matches("([0-9]+\\.?[0-9]*|\\.[0-9]+)([eE]-?[0-9]{1,2})?%?")) {
      throw new TypeConversionException("'" + text + "' is not a share such as 0.05 or 5%");
    }
    return Double.parseDouble(text.replace("%", "")) / (text.endsWith("%") ? 100 : 1);
  }
}
