// Two ends of a link, a and b, with slipping synchronisers. cocotb plays the kernels and the cable.
// An end's flags are one port, which saves reads. The highest says that a channel's FIFO is full.
`define ARGOT_END_PORTS(e) \
    input logic e``_clk_kernel_i, e``_rst_kernel_ni, e``_clk_link_i, e``_rst_link_ni, \
    input logic [Channels*Width-1:0] e``_in_data_i, \
    input logic [Channels-1:0] e``_in_valid_i, e``_out_ready_i, \
    input logic [LinkWordWidth-1:0] e``_rx_data_i, \
    input logic e``_rx_control_i, e``_rx_valid_i, e``_tx_ready_i, \
    output logic [Channels*Width-1:0] e``_out_data_o, \
    output logic [Channels-1:0] e``_in_ready_o, e``_out_valid_o, \
    output logic [LinkWordWidth-1:0] e``_tx_data_o, \
    output logic e``_tx_control_o, e``_tx_valid_o, \
    output logic [4:0] e``_flags_o

`ifdef NETLIST_OF_argot_link
`define ARGOT_IS_FULL(link) 1'b0
`elsif NETLIST_OF_argot_link_channels
`define ARGOT_IS_FULL(link) 1'b0
`else
`define ARGOT_IS_FULL(link) (link.up_o && link.u_channels.room != '1)
`endif

`define ARGOT_END(e) \
  argot_link #( \
      .Width(Width), .Channels(Channels), .Latency(Latency), .Timeout(Timeout), .SyncSlip(1) \
  ) u_``e ( \
      .clk_kernel_i(e``_clk_kernel_i), .rst_kernel_ni(e``_rst_kernel_ni), \
      .in_data_i(e``_in_data_i), .in_valid_i(e``_in_valid_i), .in_ready_o(e``_in_ready_o), \
      .out_data_o(e``_out_data_o), .out_valid_o(e``_out_valid_o), .out_ready_i(e``_out_ready_i), \
      .up_o(e``_flags_o[0]), .lost_o(e``_flags_o[1]), \
      .dead_o(e``_flags_o[2]), .resend_o(e``_flags_o[3]), \
      .clk_link_i(e``_clk_link_i), .rst_link_ni(e``_rst_link_ni), \
      .tx_data_o(e``_tx_data_o), .tx_control_o(e``_tx_control_o), \
      .tx_valid_o(e``_tx_valid_o), .tx_ready_i(e``_tx_ready_i), \
      .rx_data_i(e``_rx_data_i), .rx_control_i(e``_rx_control_i), .rx_valid_i(e``_rx_valid_i) \
  ); \
  assign e``_flags_o[4] = `ARGOT_IS_FULL(u_``e);

module argot_link_bench
  import argot_link_pkg::*;
#(
    parameter int Width    = 96,
    parameter int Channels = 4,
    parameter int Latency  = LinkLatency,
    parameter int Timeout  = LinkTimeout
) (
    `ARGOT_END_PORTS(a),
    `ARGOT_END_PORTS(b)
);
  `ARGOT_END(a)
  `ARGOT_END(b)
endmodule
