/** The {@code inspect} subcommand. */
@NullMarked
package org.splicesig.cli.inspect;

import org.jspecify.annotations.NullMarked;
