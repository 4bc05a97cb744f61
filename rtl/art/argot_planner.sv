// Checks a job's settings, and works out its plan: the number of blocks and the layout of the ray
// buffer. If several things are wrong, error_o is the lowest JobError. The table is not checked.
//
// The ray buffer has one ring for each track (see argot_ray_buffer). Blocks are visited in raster
// order, z fastest. So a ray that leaves a block along x waits for a whole y-z face of blocks, along y
// for a line of blocks, and along z for one block. A ring holds the rays of that many visits, plus
// those of the visit that is being written. In one visit, at most Side rows of rays cross a track for
// each direction. Each ray is given whole lanes here, though argot_ray_buffer packs them closer.
//
// Start:    one pulse, and no other until done_o. Hold job_i from then on. done_o pulses when the
//           other outputs are valid, and they stay valid until the next start. It takes about 25
//           cycles, and under 50 for any job.
// Reset:    synchronous.
module argot_planner
  import argot_pkg::*;
  import argot_top_pkg::*;
#(
    parameter int PesX = 2,
    parameter int PesY = 2,
    parameter int PesZ = 2,
    parameter int Side = 8,
    parameter int Bands = 3,
    parameter logic [63:0] WindowBytes = argot_dma_pkg::BoardBytes,
    localparam int DwordsWidth = argot_dma_pkg::TransferDwordsWidth
) (
    input logic clk_i,
    input logic rst_ni,

    /* verilator lint_off UNUSEDSIGNAL */
    input  job_t job_i,    // only the low bits of the PCIe addresses are used
    /* verilator lint_on UNUSEDSIGNAL */
    input  logic start_i,
    output logic done_o,

    output logic  [JobErrorWidth-1:0] error_o,
    output plan_t                     plan_o,
    output logic  [  DwordsWidth-1:0] cells_dwords_o
);
  if (WindowBytes > 64'd1 << AddressWidth) begin : g_bad_window
    $error("argot_planner: the window is larger than the memory's port can address");
  end

  // With sides and directions in range, no size in beats comes near 2**64.
  typedef logic [63:0] size_t;
  typedef logic [MeshWidth-1:0] blocks_t;

  localparam int BlockBeats = PesX * PesY * PesZ * Side ** 3 * Bands / LanesPerBeat;
  localparam int RowBeats = Side * ((32 * Bands + LaneWidth - 1) / LaneWidth) / LanesPerBeat;
  localparam int DwordOffsetWidth = $clog2(argot_dma_pkg::DwordBytes);
  localparam size_t WindowBeats = WindowBytes >> BeatOffsetWidth;

  // The work takes many short steps, so that it does not limit the clock. Bit n of step_q is set in the
  // cycle before step n. Steps 2 and 3 wait for the products, and are repeated meanwhile.
  logic [10:0] step_q;
  logic counting_q, face_busy, waits;
  logic [2:0] products_busy;

  assign waits  = step_q[2] && (counting_q || face_busy) || step_q[3] && products_busy != '0;
  assign done_o = step_q[10];

  always_ff @(posedge clk_i) begin
    if (!rst_ni) step_q <= '0;
    else if (!waits) step_q <= {step_q[9:0], start_i};
  end

  function automatic blocks_t blocks_for(blocks_t cells, blocks_t block);
    return (cells - 1'b1) / block + 1'b1;
  endfunction

  function automatic logic in_range(logic [31:0] value, int width);
    return value != '0 && value >> width == '0;
  endfunction

  logic [Octants*32-1:0] directions;
  logic [DirectionsWidth-1:0] most_q;  // the directions in the largest octant
  logic [DirectionsWidth+2:0] total_q;
  logic [$clog2(Octants)-1:0] octant_q;  // the next to be fetched into count_q
  logic [31:0] count_q;
  logic counts_ok_q;

  assign directions = job_i.directions;

  always_ff @(posedge clk_i) begin
    if (step_q[0]) begin
      {most_q, total_q} <= '0;
      {counting_q, counts_ok_q} <= '1;
      count_q  <= directions[31:0];
      octant_q <= 1;
    end else if (counting_q) begin
      if (DirectionsWidth'(count_q) > most_q) most_q <= DirectionsWidth'(count_q);
      total_q <= total_q + (DirectionsWidth + 3)'(count_q[DirectionsWidth-1:0]);
      counts_ok_q <= counts_ok_q && in_range(count_q, DirectionsWidth);
      counting_q <= octant_q != '0;
      count_q <= directions[32*octant_q+:32];
      octant_q <= octant_q + 1'b1;
    end
  end

  // The blocks along each axis, in a y-z face and in all. A ring along x or y has planes_x or planes_y
  // planes of Side rows: one for each direction in each of its visits.
  localparam int FaceWidth = 2 * MeshWidth;
  localparam int PlanesWidth = FaceWidth + DirectionsWidth;

  blocks_t x_q, y_q, z_q;
  logic [FaceWidth-1:0] face;
  logic [3*MeshWidth-1:0] blocks;
  logic [PlanesWidth-1:0] planes_x;
  logic [MeshWidth+DirectionsWidth-1:0] planes_y;

  always_ff @(posedge clk_i) begin
    if (step_q[0]) begin
      x_q <= blocks_for(blocks_t'(job_i.mesh_x), blocks_t'(PesX * Side));
      y_q <= blocks_for(blocks_t'(job_i.mesh_y), blocks_t'(PesY * Side));
      z_q <= blocks_for(blocks_t'(job_i.mesh_z), blocks_t'(PesZ * Side));
    end
  end

  argot_serial_product #(.Width(FaceWidth), .FactorWidth(MeshWidth)) u_face (
      .clk_i,
      .start_i(step_q[1]),
      .a_i(FaceWidth'(y_q)),
      .b_i(z_q),
      .c_i(FaceWidth'(0)),
      .busy_o(face_busy),
      .result_o(face)
  );

  argot_serial_product #(.Width($bits(blocks)), .FactorWidth(MeshWidth)) u_blocks (
      .clk_i,
      .start_i(step_q[2]),
      .a_i($bits(blocks)'(face)),
      .b_i(x_q),
      .c_i($bits(blocks)'(0)),
      .busy_o(products_busy[0]),
      .result_o(blocks)
  );

  argot_serial_product #(.Width(PlanesWidth), .FactorWidth(DirectionsWidth)) u_planes_x (
      .clk_i,
      .start_i(step_q[2]),
      .a_i(PlanesWidth'(face)),
      .b_i(most_q),
      .c_i(PlanesWidth'(most_q)),
      .busy_o(products_busy[1]),
      .result_o(planes_x)
  );

  argot_serial_product #(.Width($bits(planes_y)), .FactorWidth(DirectionsWidth)) u_planes_y (
      .clk_i,
      .start_i(step_q[2]),
      .a_i($bits(planes_y)'(z_q)),
      .b_i(most_q),
      .c_i($bits(planes_y)'(most_q)),
      .busy_o(products_busy[2]),
      .result_o(planes_y)
  );

  // Addresses and sizes, in beats. A ring that is too long for RingWidth is refused below.
  typedef logic [RingWidth-1:0] rows_t;

  size_t cells, geometry, rays, geometry_size;
  size_t cells_size_q, rows_x_q, rows_y_q, rows_z_q, size_x_q, size_y_q, size_z_q;
  size_t rings_y_q, rings_z_q, cells_end_q, geometry_end_q, rays_end_q;

  assign cells = job_i.board_cells >> BeatOffsetWidth;
  assign geometry = job_i.board_table >> BeatOffsetWidth;
  assign rays = job_i.board_rays >> BeatOffsetWidth;
  assign geometry_size = size_t'(job_i.table_bytes) >> BeatOffsetWidth;

  always_ff @(posedge clk_i) begin
    if (step_q[3]) begin
      cells_size_q <= size_t'(blocks) * size_t'(BlockBeats);
      rows_x_q <= x_q == 1 ? '0 : size_t'(planes_x) * size_t'(Side);
      rows_y_q <= y_q == 1 ? '0 : size_t'(planes_y) * size_t'(Side);
      rows_z_q <= z_q == 1 ? '0 : size_t'(most_q) * size_t'(2 * Side);
    end
    if (step_q[4]) begin
      size_x_q <= size_t'(rows_t'(rows_x_q)) * size_t'(PesY * PesZ * RowBeats);
      size_y_q <= size_t'(rows_t'(rows_y_q)) * size_t'(PesX * PesZ * RowBeats);
      size_z_q <= size_t'(rows_t'(rows_z_q)) * size_t'(PesX * PesY * RowBeats);
      cells_end_q <= cells + cells_size_q;
      geometry_end_q <= geometry + geometry_size;
    end
    if (step_q[5]) rings_y_q <= rays + size_x_q;
    if (step_q[6]) rings_z_q <= rings_y_q + size_y_q;
    if (step_q[7]) rays_end_q <= rings_z_q + size_z_q;
  end

  assign plan_o.blocks = {z_q, y_q, x_q};
  assign plan_o.ring_rows = {rows_t'(rows_z_q), rows_t'(rows_y_q), rows_t'(rows_x_q)};
  assign plan_o.rings = {
    BeatAddressWidth'(rings_z_q), BeatAddressWidth'(rings_y_q), BeatAddressWidth'(rays)
  };
  assign cells_dwords_o = DwordsWidth'(cells_size_q * (size_t'(BeatWidth) / 32));

  // Whether two regions are apart matters only if both end in the window, so the low bits decide it.
  typedef logic [BeatAddressWidth:0] place_t;

  function automatic logic apart(place_t first, place_t first_end, place_t other, place_t other_end);
    return first_end <= other || other_end <= first || first == first_end || other == other_end;
  endfunction

  logic mesh_ok_q, directions_ok_q, aligned_q;
  logic [7:0] fits_q;

  always_ff @(posedge clk_i) begin
    if (step_q[8]) begin
      mesh_ok_q <= in_range(job_i.mesh_x, MeshWidth) && in_range(job_i.mesh_y, MeshWidth) &&
          in_range(job_i.mesh_z, MeshWidth);
      directions_ok_q <= counts_ok_q && size_t'(total_q) < geometry_size;
      aligned_q <= BeatOffsetWidth'(job_i.board_cells | job_i.board_table | job_i.board_rays |
                                    size_t'(job_i.table_bytes)) == '0 &&
          DwordOffsetWidth'(job_i.gpu_cells | job_i.gpu_table | job_i.gpu_result) == '0;
      fits_q <= {
        cells_end_q <= WindowBeats,
        geometry_end_q <= WindowBeats,
        rays_end_q <= WindowBeats,
        apart(place_t'(cells), place_t'(cells_end_q), place_t'(geometry), place_t'(geometry_end_q)),
        apart(place_t'(cells), place_t'(cells_end_q), place_t'(rays), place_t'(rays_end_q)),
        apart(place_t'(geometry), place_t'(geometry_end_q), place_t'(rays), place_t'(rays_end_q)),
        (rows_x_q | rows_y_q | rows_z_q) >> RingWidth == '0,
        cells_size_q * (size_t'(BeatWidth) / 32) >> DwordsWidth == '0
      };
    end
    if (step_q[9])
      error_o <= !mesh_ok_q ? JobErrorMeshSize : !directions_ok_q ? JobErrorDirections :
          !aligned_q ? JobErrorAlignment : fits_q != '1 ? JobErrorBoardRange : JobErrorNone;
  end
endmodule
