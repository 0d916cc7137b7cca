/** The {@code verify} subcommand. */
@NullMarked
package org.splicesig.cli.verify;

import org.jspecify.annotations.NullMarked;
