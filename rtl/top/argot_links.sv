// The six links of an FPGA, one for each face, and the watch over them.
//
// failed_o:  the first of the job's links to be down or dead while it runs. It stays until the next
//            start.
// Failure:   from then on, and while a job that ended with any error is not acknowledged, the job's
//            links are held in reset. That empties them, and fails the neighbours' jobs in turn.
//            A link that dies after the job has ended is reset too, as it may still hold rays for
//            which a neighbour waits.
// Channels:  one for each BE, numbered as in argot_fabric.
// Crossings: all are inside argot_link, which also has the rule for the two resets.
module argot_links
  import argot_pkg::Faces, argot_link_pkg::LinkWordWidth;
#(
    parameter  int PesX = 2,
    parameter  int PesY = 2,
    parameter  int PesZ = 2,
    parameter  int Bands = 3,
    parameter  int Latency = argot_link_pkg::LinkLatency,  // these three: see argot_link
    parameter  int Timeout = argot_link_pkg::LinkTimeout,
    parameter  int SyncSlip = 0,
    localparam int Bes = 2 * (PesY * PesZ + PesX * PesZ + PesX * PesY),
    localparam int RayWidth = 32 * Bands
) (
    input logic clk_kernel_i,
    input logic rst_kernel_ni,

    input  logic [      2:0] linked_i,  // the axes whose links the job uses
    input  logic             start_i,
    input  logic             busy_i,
    input  logic             spoilt_i,  // the job has ended with an error, and is not acknowledged
    output logic [Faces-1:0] up_o,      // and not dead
    output logic [Faces-1:0] failed_o,
    output logic [Faces-1:0] resend_o,

    input  logic [Bes*RayWidth-1:0] sent_data_i,
    input  logic [         Bes-1:0] sent_valid_i,
    output logic [         Bes-1:0] sent_ready_o,
    output logic [Bes*RayWidth-1:0] received_data_o,
    output logic [         Bes-1:0] received_valid_o,
    input  logic [         Bes-1:0] received_ready_i,

    input logic clk_link_i,
    input logic rst_link_ni,

    output logic [Faces*LinkWordWidth-1:0] link_tx_data_o,
    output logic [              Faces-1:0] link_tx_control_o,
    output logic [              Faces-1:0] link_tx_valid_o,
    input  logic [              Faces-1:0] link_tx_ready_i,
    input  logic [Faces*LinkWordWidth-1:0] link_rx_data_i,
    input  logic [              Faces-1:0] link_rx_control_i,
    input  logic [              Faces-1:0] link_rx_valid_i
);
  localparam int TracksX = PesY * PesZ, TracksY = PesX * PesZ, TracksZ = PesX * PesY;

  logic [Faces-1:0] used, up, dead, running_q;

  assign up_o = up & ~dead;

  always_ff @(posedge clk_kernel_i) begin
    if (!rst_kernel_ni || start_i) failed_o <= '0;
    else if (busy_i && failed_o == '0) failed_o <= used & ~up_o;

    if (!rst_kernel_ni) running_q <= '0;
    else if (busy_i && failed_o != '0 || spoilt_i) running_q <= ~used;
    else running_q <= ~(used & up & dead & {Faces{!busy_i}});
  end

  for (genvar face = 0; face < Faces; face++) begin : g_face
    localparam int Tracks = face < 2 ? TracksX : face < 4 ? TracksY : TracksZ;
    localparam int First = 2 * (face < 2 ? 0 : face < 4 ? TracksX : TracksX + TracksY) +
        face % 2 * Tracks;

    assign used[face] = linked_i[face/2];

    // No ray is lost unless up_o falls, which fails any job that waits for it.
    /* verilator lint_off PINCONNECTEMPTY */
    argot_link #(
        .Width(RayWidth),
        .Channels(Tracks),
        .Latency(Latency),
        .Timeout(Timeout),
        .SyncSlip(SyncSlip)
    ) u_link (
        .clk_kernel_i,
        .rst_kernel_ni(rst_kernel_ni && running_q[face]),
        .in_data_i(sent_data_i[First*RayWidth+:Tracks*RayWidth]),
        .in_valid_i(sent_valid_i[First+:Tracks]),
        .in_ready_o(sent_ready_o[First+:Tracks]),
        .out_data_o(received_data_o[First*RayWidth+:Tracks*RayWidth]),
        .out_valid_o(received_valid_o[First+:Tracks]),
        .out_ready_i(received_ready_i[First+:Tracks]),
        .up_o(up[face]),
        .lost_o(),
        .dead_o(dead[face]),
        .resend_o(resend_o[face]),
        .clk_link_i,
        .rst_link_ni,
        .tx_data_o(link_tx_data_o[face*LinkWordWidth+:LinkWordWidth]),
        .tx_control_o(link_tx_control_o[face]),
        .tx_valid_o(link_tx_valid_o[face]),
        .tx_ready_i(link_tx_ready_i[face]),
        .rx_data_i(link_rx_data_i[face*LinkWordWidth+:LinkWordWidth]),
        .rx_control_i(link_rx_control_i[face]),
        .rx_valid_i(link_rx_valid_i[face])
    );
    /* verilator lint_on PINCONNECTEMPTY */
  end
endmodule
