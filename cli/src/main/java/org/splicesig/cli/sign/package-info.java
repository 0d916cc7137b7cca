/** The {@code sign} subcommand. */
@NullMarked
package org.splicesig.cli.sign;

import org.jspecify.annotations.NullMarked;
