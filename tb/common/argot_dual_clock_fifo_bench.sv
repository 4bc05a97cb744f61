// The dual-clock FIFO with its pair of reset handshakes and slipping synchronisers. The pointers
// are brought out where they enter the synchronisers.
module argot_dual_clock_fifo_bench #(
    parameter int Width = 32,
    parameter int Depth = 8
) (
    input  logic                   in_clk_i,
    input  logic                   in_rst_ni,
    output logic                   in_up_o,
    output logic                   in_clear_o,
    output logic [$clog2(Depth):0] in_pointer_o,
    input  logic [      Width-1:0] in_data_i,
    input  logic                   in_valid_i,
    output logic                   in_ready_o,

    input  logic                   out_clk_i,
    input  logic                   out_rst_ni,
    input  logic                   out_busy_i,
    output logic                   out_up_o,
    output logic                   out_clear_o,
    output logic [$clog2(Depth):0] out_pointer_o,
    output logic [      Width-1:0] out_data_o,
    output logic                   out_valid_o,
    input  logic                   out_ready_i
);
  logic [1:0] in_link, out_link;

  argot_reset_handshake #(.SyncSlip(1)) u_in_reset (
      .clk_i  (in_clk_i),
      .rst_ni (in_rst_ni),
      .busy_i (1'b0),
      .up_o   (in_up_o),
      .clear_o(in_clear_o),
      .link_o (in_link),
      .link_i (out_link)
  );

  argot_reset_handshake #(.SyncSlip(1)) u_out_reset (
      .clk_i  (out_clk_i),
      .rst_ni (out_rst_ni),
      .busy_i (out_busy_i),
      .up_o   (out_up_o),
      .clear_o(out_clear_o),
      .link_o (out_link),
      .link_i (in_link)
  );

  argot_dual_clock_fifo #(.Width(Width), .Depth(Depth), .SyncSlip(1)) u_fifo (
      .in_up_i    (in_up_o),
      .in_clear_i (in_clear_o),
      .out_up_i   (out_up_o),
      .out_clear_i(out_clear_o),
      .*
  );

`ifdef NETLIST_OF_argot_dual_clock_fifo
  assign {in_pointer_o, out_pointer_o} = '0;
`else
  assign in_pointer_o  = u_fifo.u_write_pointer.d_i;
  assign out_pointer_o = u_fifo.u_read_pointer.d_i;
`endif
endmodule
