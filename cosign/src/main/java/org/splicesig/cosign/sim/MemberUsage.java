package org.splicesig.cosign.sim;

import java.time.Duration;

/** The processor time, signature checks and traffic that a simulated member used. */
public record MemberUsage(
    Duration cpu, long checks, long bytesSent, long bytesReceived, long messagesSent) {}
