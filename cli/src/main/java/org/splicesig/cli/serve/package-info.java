/** The serve command. */
@NullMarked
package org.splicesig.cli.serve;

import org.jspecify.annotations.NullMarked;
