/** The {@code bundle} subcommands. */
@NullMarked
package org.splicesig.cli.bundle;

import org.jspecify.annotations.NullMarked;
