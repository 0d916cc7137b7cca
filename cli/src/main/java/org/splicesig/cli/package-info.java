/** The {@code splicesig} command. Each subcommand has a package, and a line in {@code Main}. */
@NullMarked
package org.splicesig.cli;

import org.jspecify.annotations.NullMarked;
