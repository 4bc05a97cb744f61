// Two ends of a link with slipping synchronisers, each with its ports in a scope of its own. cocotb
// plays the kernels and the cable.
module argot_link_bench
  import argot_link_pkg::*;
#(
    parameter int Width    = 96,
    parameter int Channels = 4,
    parameter int Latency  = LinkLatency,
    parameter int Timeout  = LinkTimeout
);
  /* verilator lint_off UNDRIVEN */
  /* verilator lint_off UNUSEDSIGNAL */
  for (genvar side = 0; side < 2; side++) begin : g_end
    logic clk_kernel_i, rst_kernel_ni, clk_link_i, rst_link_ni;
    logic [Channels*Width-1:0] in_data_i, out_data_o;
    logic [Channels-1:0] in_valid_i, in_ready_o, out_valid_o, out_ready_i;
    logic up_o, lost_o, dead_o, resend_o;
    logic [LinkWordWidth-1:0] tx_data_o, rx_data_i;
    logic tx_control_o, tx_valid_o, tx_ready_i, rx_control_i, rx_valid_i;

    argot_link #(
        .Width(Width),
        .Channels(Channels),
        .Latency(Latency),
        .Timeout(Timeout),
        .SyncSlip(1)
    ) u_link (
        .*
    );

    // One read for all the flags. A FIFO that is full would hold up the other channels.
    logic [4:0] flags;
    assign flags = {up_o && u_link.u_channels.room != '1, resend_o, dead_o, lost_o, up_o};
  end
  /* verilator lint_on UNUSEDSIGNAL */
  /* verilator lint_on UNDRIVEN */
endmodule
